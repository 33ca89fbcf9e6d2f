//! Stages: a candidate survives if it is smaller than the nearest candidate on each side.

fn main(id: Word) -> ! {
    compete(id);
    relay()
}

/// Returns when the node is defeated.
fn compete(id: Word) {
    loop {
        next_stage();
        send_both(id);
        let left = receive(Left);
        let right = receive(Right);
        if left == id && right == id {
            announce(id);
        }
        if left <= id || right <= id {
            return;
        }
    }
}
