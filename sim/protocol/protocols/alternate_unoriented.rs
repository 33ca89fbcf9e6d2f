//! Alternating steps without a common sense of direction.
//!
//! The smallest ID may be defeated, so each message gathers the lowest ID that it passes.

struct Message {
    id: Word,
    stage: Word,
    low: Word,
}

fn main(id: Word) -> ! {
    let mut candidate = true;
    let mut stage = 1;
    next_stage();
    send(Right, Message { id, stage, low: id });
    loop {
        let (port, mut message) = receive_either();
        if message.stage < stage {
            continue;
        }
        if candidate && message.stage == stage {
            if message.id == id {
                announce(message.low);
            } else if message.id > id {
                next_stage();
                stage += 1;
                send(port, Message { id, stage, low: id });
            } else {
                defeated();
                candidate = false;
            }
        } else {
            defeated();
            candidate = false;
            stage = message.stage;
            message.low = min(message.low, id);
            send(port.other(), message);
        }
    }
}
