//! Alternating steps in one direction: the leftward step is judged on behalf of the value before.

#![oriented]

fn main(id: Word) -> ! {
    let mut value = id;
    loop {
        if exchange(id, value) < value {
            break;
        }
        let before = exchange(id, value);
        if before > value {
            break;
        }
        value = before;
    }
    relay_rightward()
}

/// Starts a stage and returns the value of the candidate before, if there is another.
fn exchange(id: Word, value: Word) -> Word {
    next_stage();
    send(Right, value);
    let before = receive(Left);
    if before == value {
        announce(id);
    }
    before
}
