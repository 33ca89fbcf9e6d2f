//! Hirschberg and Sinclair: a candidate probes twice as far in each stage.

enum Message {
    /// `hops` counts the links after the present one, so that a word can hold a whole lap.
    Probe {
        owner: Word,
        hops: Word,
    },
    Reply {
        owner: Word,
    },
}

fn main(id: Word) -> ! {
    let mut smallest = id;
    let mut reach = 0;
    loop {
        next_stage();
        send_both(Probe { owner: id, hops: reach });
        let mut returned = 0;
        while returned != 2 {
            let (port, message) = receive_either();
            let (Probe { owner, .. } | Reply { owner }) = message;
            if owner > smallest {
                continue;
            }
            smallest = owner;
            if owner == id {
                returned += 1;
                if returned == 2 && matches!(message, Probe { .. }) {
                    announce(id);
                }
                continue;
            }
            defeated();
            match message {
                Probe { hops: 0, .. } => send(port, Reply { owner }),
                Probe { hops, .. } => send(port.other(), Probe { owner, hops: hops - 1 }),
                Reply { .. } => send(port.other(), message),
            }
        }
        reach = reach + reach + 1;
    }
}
