//! Le Lann: every ID makes a full lap.

#![oriented]

fn main(id: Word) -> ! {
    next_stage();
    send(Right, id);
    let mut smallest = true;
    loop {
        let other = receive(Left);
        if other != id {
            if other < id {
                defeated();
                smallest = false;
            }
            send(Right, other);
        } else if smallest {
            announce(id);
        }
    }
}
