//! Functions that every protocol may call.

/// What a defeated node does until it hears of the leader.
fn relay() -> ! {
    defeated();
    loop {
        let (port, message) = receive_either();
        send(port.other(), message);
    }
}

/// The same on a ring where messages only travel to the right.
fn relay_rightward() -> ! {
    defeated();
    loop {
        send(Right, receive(Left));
    }
}

fn send_both(message: Message) {
    send(Left, message);
    send(Right, message);
}

fn min(a: Word, b: Word) -> Word {
    if b < a { b } else { a }
}

fn max(a: Word, b: Word) -> Word {
    if b > a { b } else { a }
}

fn saturating_add(a: Word, b: Word) -> Word {
    let sum = a + b;
    if sum < a { Word::MAX } else { sum }
}

fn saturating_sub(a: Word, b: Word) -> Word {
    if a < b { 0 } else { a - b }
}
