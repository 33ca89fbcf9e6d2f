//! Pins, polarities and dividers.

use ringsmith_fpga::board::{
    Assembly, Board, BoardError, Chip, Contents, PinError, Pins, Serial, Storage, clocks_per_bit,
};
use ringsmith_hdl::board::Polarity::{ActiveHigh, ActiveLow};
use ringsmith_hdl::board::Role;

use crate::three_bit;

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
        assert_eq!(clocks_per_bit(board.clock_hz, 1_000_000).unwrap(), 12);
        assert_eq!(clocks_per_bit(board.clock_hz, 115_200).unwrap(), 104);
    }
}

#[test]
fn a_baud_rate_that_the_clock_cannot_make_is_refused_with_one_that_it_can() {
    for baud in [0, 1_000_000, 3_125_000] {
        assert!(
            clocks_per_bit(12_500_000, baud).unwrap_err().to_string().ends_with("--baud 500000")
        );
    }
}

#[test]
fn a_pin_file_may_be_written_in_the_usual_ways() {
    let clean = "set_io clk J3\nset_io -pullup yes button_n 4\nset_io led0 1\nset_io led1_n 2\n";
    let usual = "# mine\r\nset_io -nowarn CLK j3 # 12 MHz\r\nset_frequency CLK 12\r\n\r\n\
                 set_io LED_N[7] 2\r\n\tset_io --warn-no-port LED[1] 1\r\n\
                 set_io -pullup yes BTN_N 4\r\nset_io FLASH_SCK 15\r\nset_io P1A1 1\r\n\
                 set_io clock J3\r\nset_io LED9 1";
    assert_eq!(Pins::parse(usual, &[]).unwrap().to_pcf(), clean);
    assert_eq!(Chip::named(" iCE40-HX1K").unwrap().name, "hx1k");
}

#[test]
fn a_faulty_pin_file_is_refused_by_line() {
    for (text, error) in [
        ("set_io clk", PinError::Malformed(1)),
        ("set_io clk 1\nLOCATE COMP x", PinError::Malformed(2)),
        ("set_io clk $(x)", PinError::Malformed(1)),
        ("set_io -pullup maybe clk 1", PinError::PullUp(1)),
        ("set_io -pullup_resistor 1K clk 1", PinError::Resistor(1)),
        ("set_io clk 1\nset_io CLK 2", PinError::RepeatedRole { line: 2, role: "clk".into() }),
    ] {
        assert_eq!(Pins::parse(text, &[]), Err(error), "{text}");
    }
    let many: String = (0..65).map(|led| format!("set_io led{led} {led}\n")).collect();
    assert_eq!(Pins::parse(&many, &[]), Err(PinError::TooManyLeds));
}

#[test]
fn options_are_kept_on_either_side_and_unknown_ones_are_warned_of() {
    let text = "set_io clk 35 -io_std SB_LVCMOS\nset_io -io_std SB_LVCMOS led 11\n\
                set_io -fast rx 6 -pullup yes\nset_io -pullup 1 -pullup_resistor 3p3k btn_n 10";
    let pins = Pins::parse(text, &[]).unwrap();
    assert_eq!(
        pins.to_pcf(),
        "set_io clk 35\nset_io -pullup yes rx 6\n\
         set_io -pullup yes -pullup_resistor 3P3K button_n 10\nset_io led0 11\n"
    );
    assert_eq!(
        pins.warnings(),
        [
            "ignoring the setting `-fast` on line 3",
            "ignoring the setting `-io_std` on line 1, and later"
        ]
    );
}

fn assemble(board: &str, text: &str, choices: &[&str]) -> Result<Assembly, BoardError> {
    let choices: Vec<_> = choices.iter().map(|choice| choice.parse().unwrap()).collect();
    let pins = Pins::parse(text, &choices)
        .map_err(|cause| BoardError::Pins { file: "file".into(), cause })?;
    let board = Board { pins, ..Board::named(board).unwrap() };
    Assembly::new(Contents::Ring(three_bit()), board, Serial::Unused)
}

#[test]
fn a_chosen_name_takes_a_role_from_the_pin_that_had_it() {
    let text = "set_io CLK 1\nset_io Clk12 2\nset_io LED1 3\nset_io LED2 4\nset_io LEDR_N 5\n\
                set_io LED_RGB[0] 5\nset_io LED_RGB[1] 6\nset_io OLED_DC 7\nset_io KEY 8";
    let choices = ["clk=clk12", "led0 = LEDR_N", "button_n=KEY", "led9=LED1"];
    let assembly = assemble("icestick", text, &choices).unwrap();
    let pins = &assembly.board().pins;
    assert_eq!(
        pins.to_pcf(),
        "set_io clk 2\nset_io button_n 8\nset_io led0_n 5\nset_io led1 4\nset_io led2 3\n"
    );
    assert_eq!(pins.unused_leds().map(|pin| &*pin.name).collect::<Vec<_>>(), ["LED_RGB[1]"]);
}

#[test]
fn pins_that_cannot_serve_are_refused_with_the_cause() {
    let resistor = "set_io clk 1\nset_io -pullup_resistor 10K led 2";
    assert!(assemble("icebreaker", resistor, &[]).is_ok());
    for (text, choices, cause) in [
        ("set_io clk 1\nset_io led 1", &[][..], "line 2 uses pin 1 a second time"),
        ("set_io clk 1\nset_io a 2", &["led0=a", "led1=a"], "uses pin 2 a second time"),
        ("set_io clk 1\nset_io a 2", &["led0=a", "led0=clk"], "names led0 twice"),
        ("set_io clk 1\nset_io a 2", &["led0=b"], "no pin is named `b`. The names are clk, a"),
        ("set_io SPI_CLK 1\nset_io sysclk_25 2\nset_io led 3", &[], "`--pin clk=sysclk_25`"),
        ("set_io clk 1\nset_io rgb[0] 2", &[], "`--pin 'led0=rgb[0]'`"),
        ("", &[], "`--pin clk=NAME --pin led0=NAME`"),
        (resistor, &[], "line 2: only the UP3K and the UP5K"),
    ] {
        let message = assemble("icestick", text, choices).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_rate_that_the_usb_chip_cannot_make_is_refused() {
    let at = |clock_hz, baud| {
        let board = Board { clock_hz, ..Board::named("icestick").unwrap() };
        Assembly::new(Contents::Ring(three_bit()), board, Serial::Monitor(baud))
    };
    for baud in [184, 300, 9_600, 115_200, 6_000_000, 8_000_000, 12_000_000] {
        assert!(at(baud * 8, baud).is_ok(), "{baud}");
    }
    for (baud, nearest) in [(150, 184), (5_500_000, 5_647_059), (9_000_000, 8_000_000)] {
        let message = at(baud * 8, baud).unwrap_err().to_string();
        assert!(message.ends_with(&format!("the nearest rate is {nearest}")), "{message}");
    }
}
