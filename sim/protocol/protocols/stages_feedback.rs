//! Stages with feedback: a candidate survives if both its neighbours saw nothing smaller.

enum Message {
    Id(Word),
    Feedback,
}

fn main(id: Word) -> ! {
    let mut forwarded = [false; 2];
    compete(id, &mut forwarded);
    relay_feedback(forwarded)
}

/// Returns when the node is defeated, noting the port of any ID that it forwarded.
fn compete(id: Word, forwarded: &mut [bool; 2]) {
    loop {
        next_stage();
        send_both(Id(id));
        let Id(left) = receive(Left) else { unreachable!() };
        let Id(right) = receive(Right) else { unreachable!() };
        if left == id && right == id {
            announce(id);
        }
        if left < id || right < id {
            if left <= right {
                send(Left, Feedback);
            }
            if right <= left {
                send(Right, Feedback);
            }
            return;
        }
        let (mut port, mut answer) = receive_either();
        if let Feedback = answer {
            port = port.other();
            answer = receive(port);
        }
        // An ID from a later stage says that no feedback will come from that side.
        if let Id(_) = answer {
            forwarded[port] = true;
            send(port.other(), answer);
            return;
        }
    }
}

/// A feedback that follows no forwarded ID was meant for this node, and ends here.
fn relay_feedback(mut forwarded: [bool; 2]) -> ! {
    defeated();
    loop {
        let (port, message) = receive_either();
        if let Id(_) = message {
            forwarded[port] = true;
        } else if !forwarded[port] {
            continue;
        }
        send(port.other(), message);
    }
}
