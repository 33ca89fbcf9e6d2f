//! The first page of `--help`, with the verbs grouped by task.

use clap::Command;

use crate::verbs::TASKS;

/// `command`, with its one list of verbs replaced by a list for each task.
pub fn by_task(command: Command) -> Command {
    let mut all = command.get_subcommands();
    let list = |&(task, count): &(&str, usize)| {
        let verbs = all.by_ref().take(count).cloned();
        let group = Command::new("group").subcommands(verbs).disable_help_subcommand(true);
        let mut group = group.help_template("{subcommands}");
        format!("{task}:\n{}\n", group.render_help().ansi())
    };
    let lists = TASKS.iter().map(list).collect::<String>();
    drop(all);
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{lists}Options:\n{{options}}{{after-help}}"
    ))
}
