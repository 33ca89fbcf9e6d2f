//! Sampled upsets, against answers that are worked out by hand.

use std::collections::BTreeMap;
use std::fmt::Write;

use ringsmith_testbench::campaign::{
    Campaign, Estimate, Exposure, RecordedInputs, Results, Shard, TwinCampaign, TwinSettings, Width,
};
use ringsmith_testbench::gates::{Block, Roles};
use ringsmith_testbench::tools::Verilog;

fn block(top: &str) -> (Verilog, Block) {
    let verilog = Verilog::generated(top, include_str!("blocks.v"));
    let block = Block::read(&verilog, &Roles { guess_reset: true, ..Roles::default() }).unwrap();
    (verilog, block)
}

fn campaign(top: &str, settings: TwinSettings) -> TwinCampaign {
    let (verilog, block) = block(top);
    TwinCampaign::new(&verilog, &block, settings).unwrap()
}

fn sample(top: &str, settings: TwinSettings) -> BTreeMap<String, Exposure> {
    campaign(top, settings).run(Shard::WHOLE).unwrap().exposures_in_brief().into_iter().collect()
}

/// Allows twice the interval, so that no seed needs to be lucky.
#[track_caller]
fn assert_near(estimate: Option<Estimate>, truth: f64) {
    let Estimate { value, low, high } = estimate.unwrap();
    let width = high.unwrap() - low;
    assert!((value - truth).abs() <= width && width < truth / 5.0, "{estimate:?} for {truth}");
}

#[test]
fn shares_and_times_are_those_of_the_logic() {
    let pipe = sample("pipe", TwinSettings::default());
    for stage in 0..4 {
        let counts = pipe[&format!("stage[{stage}]")];
        assert_eq!(
            (counts.upsets, counts.clocks, counts.worst),
            (4096, 4096 * (4 - stage), 4 - stage)
        );
        assert_near(counts.share(counts.reached), 0.5);
    }
    let voted = sample("voted", TwinSettings::default());
    assert!(
        voted.len() == 6
            && voted.values().all(|it| (it.reached, it.apart(), it.worst) == (0, 0, 1))
    );
    let keeper = sample("keeper", TwinSettings::default());
    assert_near(keeper["held"].mean_clocks(), 4.0);
    assert_eq!((keeper["count[1]"].apart(), keeper["count[1]"].reached), (4096, 4096));
}

#[test]
fn a_ram_is_upset_bit_by_bit() {
    let settings = TwinSettings { samples: Some(4), window: Some(8), ..TwinSettings::default() };
    let words = sample("ram", settings)["words (2048 flip-flops)"];
    assert_eq!((words.upsets, words.apart()), (4 * 2048, 0));
    // The bits of a word mostly fall to other scenarios, but all of them share 512 runs of inputs.
    assert_near(words.mean_clocks(), 64.0);
    assert_near(words.share(words.reached), 64.0 / 127.0);
}

#[test]
fn neither_shards_nor_the_width_change_the_result() {
    let folder = tempfile::tempdir().unwrap();
    for (top, samples) in [("keeper", 1000), ("ram", 3)] {
        let settings =
            TwinSettings { samples: Some(samples), horizon: Some(9), ..TwinSettings::default() };
        let whole = campaign(top, settings.clone()).run(Shard::WHOLE).unwrap();
        let narrow = campaign(top, TwinSettings { width: Width::NARROWEST, ..settings });
        let paths = [1, 2, 3].map(|index| {
            let path = folder.path().join(index.to_string());
            let part = narrow.run(Shard::new(index, 3).unwrap()).unwrap();
            std::fs::write(&path, part.to_json().to_string()).unwrap();
            path
        });
        assert_eq!(Results::merge(&paths).unwrap(), whole);
        assert!(
            whole.exposures().iter().all(|(_, counts)| counts.upsets == samples) && !whole.passed()
        );
    }
}

#[test]
fn a_waveform_supplies_the_inputs_as_they_were_before_each_edge() {
    let mut text = "$scope module tb $end $var wire 1 ! clk $end $scope module dut $end
        $var wire 1 ! clk $end $var wire 1 r rst $end $var wire 2 l load [1:0] $end $var wire 1 d d $end
        $upscope $end $upscope $end $enddefinitions $end #0 0! 1r b0 l xd\n"
        .to_owned();
    // It loads in every tenth clock, and is reset again near the end.
    for clock in 0..402 {
        let (load, reset) = (if clock % 10 == 0 { 11 } else { 1 }, u8::from(clock == 400));
        writeln!(text, "#{} b{load} l {reset}r 1! #{} 0!", 10 * clock + 5, 10 * clock + 10)
            .unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    let stimulus = Some(RecordedInputs::read(file.path(), &block("keeper").1).unwrap());
    let keeper = sample("keeper", TwinSettings { stimulus, ..TwinSettings::default() });
    assert_eq!(keeper["held"].worst, 10);
    assert_near(keeper["held"].mean_clocks(), 5.5);
    assert_eq!((keeper["count[0]"].apart(), keeper["count[0]"].worst), (0, 401));

    let error = RecordedInputs::read(file.path(), &block("pipe").1).unwrap_err().to_string();
    assert!(error.contains("lacks `show`"), "{error}");
}
