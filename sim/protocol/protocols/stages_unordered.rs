//! Stages on links that reorder: a message that comes a stage early is put aside.

#![unordered]

struct Message {
    id: Word,
    stage: Word,
}

fn main(id: Word) -> ! {
    let mut early = [Message { id: 0, stage: 0 }; 2];
    let mut stage = 0;
    loop {
        next_stage();
        stage += 1;
        send_both(Message { id, stage });
        let left = take(Left, stage, &mut early[Left]);
        let right = take(Right, stage, &mut early[Right]);
        if left == id && right == id {
            announce(id);
        }
        if left <= id || right <= id {
            break;
        }
    }
    for port in [Left, Right] {
        if early[port].stage > stage {
            send(port.other(), early[port]);
        }
    }
    relay()
}

/// The ID that this port brings in this stage.
fn take(port: Port, stage: Word, early: &mut Message) -> Word {
    let mut message = *early;
    while message.stage != stage {
        message = receive(port);
        if message.stage > stage {
            *early = message;
        }
    }
    message.id
}
