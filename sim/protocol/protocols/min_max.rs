//! MinMax: a value survives an odd stage if it meets a larger one, and an even stage a smaller one.

#![oriented]

fn main(id: Word) -> ! {
    let mut value = id;
    let mut odd = true;
    loop {
        next_stage();
        send(Right, value);
        let arrived = receive(Left);
        if arrived == value {
            announce(id);
        }
        let survives = if odd { arrived < value } else { arrived > value };
        if !survives {
            relay_rightward();
        }
        value = arrived;
        odd = !odd;
    }
}
