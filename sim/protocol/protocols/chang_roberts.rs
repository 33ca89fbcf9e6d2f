//! Chang and Roberts: an ID travels until it meets a smaller one.

#![oriented]

fn main(id: Word) -> ! {
    next_stage();
    send(Right, id);
    loop {
        let other = receive(Left);
        if other == id {
            announce(id);
        } else if other < id {
            defeated();
            send(Right, other);
        }
    }
}
