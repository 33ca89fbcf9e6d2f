//! MinMax+ (Higham and Przytycka): MinMax in which a value can be promoted on the way.

#![oriented]

struct Message {
    value: Word,
    stage: Word,
    /// The links left before promotion in an even stage, and 0 in an odd one.
    distance: Word,
}

/// Stands for a distance that outgrows the word. That is a lap or more, so it never runs out.
const ENDLESS: Word = Word::MAX;

fn main(id: Word) -> ! {
    let mut message = Message { value: id, stage: 1, distance: 0 };
    enter_stage(1);
    loop {
        send(Right, message);
        let Message { value, stage, .. } = message;
        let promote = loop {
            message = receive(Left);
            let odd = message.distance == 0;
            if message.stage != stage {
                let early = odd && message.stage == stage + 1 && message.value < value;
                break early || message.distance == 1;
            }
            if message.value == value {
                announce(id);
            }
            if odd == (message.value < value) {
                break true;
            }
            defeated();
        };
        if promote {
            message.stage += 1;
            message.distance = if message.distance == 0 { reach(message.stage) } else { 0 };
            enter_stage(message.stage);
        } else {
            defeated();
            if message.distance != 0 && message.distance != ENDLESS {
                message.distance -= 1;
            }
        }
    }
}

/// The Fibonacci number F(stage + 2).
fn reach(mut stage: Word) -> Word {
    let (mut before, mut last) = (1, 1);
    while stage != 0 {
        (before, last) = (last, last.saturating_add(before));
        stage -= 1;
    }
    last
}
