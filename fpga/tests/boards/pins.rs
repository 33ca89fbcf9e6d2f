//! Pins, polarities and dividers.

use ringsmith_fpga::board::{Board, Chip, PinError, Pins, Storage};
use ringsmith_hdl::board::Polarity::{ActiveHigh, ActiveLow};
use ringsmith_hdl::board::Role;

fn locations(board: &Board) -> String {
    let leds = (0..board.pins.leds().len()).map(Role::Led);
    let roles = [Role::Clock, Role::Rx, Role::Tx, Role::Button].into_iter().chain(leds);
    roles.map(|role| board.pins.location(role).unwrap_or("-")).collect::<Vec<_>>().join(" ")
}

/// The values are those of amaranth-boards, IceStorm's examples and the iCEBreaker's own pin file.
#[test]
fn the_built_in_boards_agree_with_their_published_pins() {
    let expected = [
        ("icestick", "hx1k tq144", "21 9 8 - 99 98 97 96 95", Storage::Flash),
        ("icebreaker", "up5k sg48", "35 6 9 10 11 37 26 27 25 23 21", Storage::Flash),
        ("hx8k-breakout", "hx8k ct256", "J3 B10 B12 - C3 B3 C4 C5 A1 A2 B4 B5", Storage::Sram),
    ];
    assert_eq!(Board::all().count(), expected.len());
    for (name, device, pins, storage) in expected {
        let board = Board::named(name).unwrap();
        assert_eq!(format!("{} {}", board.chip.name, board.package), device);
        assert_eq!((locations(&board).as_str(), board.storage), (pins, storage));
        let active_low = if name == "icebreaker" { 2 } else { 0 };
        for (led, polarity) in board.pins.leds().into_iter().enumerate() {
            assert_eq!(polarity, if led < active_low { ActiveLow } else { ActiveHigh });
        }
        assert_eq!(board.pins.button(), (name == "icebreaker").then_some(ActiveLow));
        assert_eq!(board.clocks_per_bit(1_000_000).unwrap(), 12);
        assert_eq!(board.clocks_per_bit(115_200).unwrap(), 104);
    }
}

#[test]
fn a_baud_rate_that_the_clock_cannot_make_is_refused_with_one_that_it_can() {
    let board = Board { clock_hz: 12_500_000, ..Board::named("icestick").unwrap() };
    for baud in [0, 1_000_000, 3_125_000] {
        assert!(board.clocks_per_bit(baud).unwrap_err().to_string().ends_with("--baud 500000"));
    }
}

#[test]
fn a_pin_file_may_be_written_in_the_usual_ways() {
    let clean = "set_io clk J3\nset_io -pullup yes button_n 4\nset_io led0 1\nset_io led1_n 2\n";
    let usual = "# mine\r\nset_io -nowarn CLK j3 # 12 MHz\r\nset_frequency CLK 12\r\n\r\n\
                 set_io LED_N[7] 2\r\n\tset_io --warn-no-port LED[1] 1\r\n\
                 set_io -pullup yes BTN_N 4\r\nset_io FLASH_SCK 15\r\nset_io P1A1 1";
    assert_eq!(Pins::parse(usual).unwrap().to_pcf(), clean);
    assert_eq!(Chip::named(" iCE40-HX1K").unwrap().name, "hx1k");
}

#[test]
fn a_faulty_pin_file_is_refused_by_line() {
    for (text, error) in [
        ("set_io clk", PinError::Malformed(1)),
        ("set_io clk 1\nLOCATE COMP x", PinError::Malformed(2)),
        ("set_io clk $(x)", PinError::Malformed(1)),
        ("set_io clk 1\nset_io led 1", PinError::RepeatedPin { line: 2, pin: "1".into() }),
        ("set_io clk 1\nset_io CLK 2", PinError::RepeatedName { line: 2, name: "clk".into() }),
        ("set_io led0 1", PinError::Missing("clk")),
        ("set_io clk 1", PinError::Missing("led0")),
    ] {
        assert_eq!(Pins::parse(text), Err(error), "{text}");
    }
    let many: String = (0..65).map(|led| format!("set_io led{led} {led}\n")).collect();
    assert_eq!(Pins::parse(&many), Err(PinError::TooManyLeds));
}
