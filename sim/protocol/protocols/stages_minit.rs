//! Stages among the initiators alone.

use stages::*;

fn main(id: Word, initiator: bool) -> ! {
    if initiator {
        compete(id);
    }
    relay()
}
