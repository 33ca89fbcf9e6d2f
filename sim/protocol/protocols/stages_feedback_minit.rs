//! Stages with feedback among the initiators alone.

use stages_feedback::*;

fn main(id: Word, initiator: bool) -> ! {
    let mut forwarded = [false; 2];
    if initiator {
        compete(id, &mut forwarded);
    }
    relay_feedback(forwarded)
}
