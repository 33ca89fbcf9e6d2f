//! Stages with a mistake that only some schedules show: both messages may come from one side.

fn main(id: Word) -> ! {
    loop {
        next_stage();
        send_both(id);
        let (_, first) = receive_either();
        let (_, second) = receive_either();
        if first == id && second == id {
            announce(id);
        }
        if first <= id || second <= id {
            relay();
        }
    }
}
