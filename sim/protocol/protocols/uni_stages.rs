//! Stages in one direction: a candidate judges the value before it, and carries it on if it wins.

#![oriented]

fn main(id: Word) -> ! {
    let mut value = id;
    loop {
        next_stage();
        send(Right, value);
        let nearer = receive(Left);
        if nearer == value {
            announce(id);
        }
        send(Right, nearer);
        let further = receive(Left);
        if nearer < value && nearer < further {
            value = nearer;
        } else {
            relay_rightward();
        }
    }
}
