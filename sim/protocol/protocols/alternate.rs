//! Alternating steps: a candidate challenges one neighbour a stage, changing sides each time.

#![oriented]

fn main(id: Word) -> ! {
    let mut port = Right;
    loop {
        next_stage();
        send(port, id);
        port = port.other();
        let rival = receive(port);
        if rival == id {
            announce(id);
        }
        if rival < id {
            relay();
        }
    }
}
