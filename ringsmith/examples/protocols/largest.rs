//! The largest ID wins: each travels to the right until it meets a larger one.

#![oriented]

fn main(id: Word) -> ! {
    next_stage();
    send(Right, id);
    loop {
        let other = receive(Left);
        if other == id {
            announce(id);
        } else if other > id {
            defeated();
            send(Right, other);
        }
    }
}
