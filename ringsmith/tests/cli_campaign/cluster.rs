//! A one-node Slurm cluster in a private folder, which listens on loopback only.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::support::Run;

const PATIENCE: Duration = Duration::from_secs(120);

/// Slurm listens either on every address or on that of the host's name, whatever its
/// configuration calls the host. So its daemons are told that the host is `localhost`.
const LOCAL_HOST_NAME: &str = r#"
#include <cstdio>
extern "C" int gethostname(char* name, size_t size) { return snprintf(name, size, "localhost") < 0; }
"#;

pub struct Cluster {
    /// Without a space in its path, which `slurm.conf` could not hold.
    folder: tempfile::TempDir,
    daemons: Vec<Child>,
}

impl Cluster {
    pub fn start() -> Self {
        let mut cluster = Self { folder: tempfile::tempdir().unwrap(), daemons: Vec::new() };
        let folder = cluster.folder.path().to_owned();
        let (root, write) =
            (folder.display(), |name, text| fs::write(folder.join(name), text).unwrap());
        fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
        write(
            "slurm.conf",
            configuration(&root.to_string(), cluster.output("id -un").trim(), ports),
        );
        write("host.cpp", LOCAL_HOST_NAME.to_owned());
        cluster.output("c++ -shared -fPIC host.cpp -o host.so");

        cluster.output("/usr/sbin/mungekey --create --keyfile munge.key");
        cluster.spawn(&format!(
            "/usr/sbin/munged --foreground --socket {root}/munge.socket --key-file {root}/munge.key \
             --pid-file {root}/munge.pid --seed-file {root}/munge.seed"
        ));
        cluster.wait_until("munge starts", || folder.join("munge.socket").exists());
        cluster.spawn("/usr/sbin/slurmctld -D");
        cluster.spawn("/usr/sbin/slurmd -D -N localhost");
        cluster.wait_until("the node is idle", || {
            Run::of(&mut cluster.command("sinfo --noheader --format %t")).stdout.trim() == "idle"
        });
        ports.into_iter().for_each(assert_only_on_loopback);
        cluster
    }

    /// Points a command at this cluster.
    pub fn reach(&self, mut command: Command) -> Command {
        command.env("SLURM_CONF", self.folder.path().join("slurm.conf"));
        command
    }

    /// What a command, such as `squeue`, prints.
    pub fn output(&self, line: &str) -> String {
        Run::of(&mut self.command(line)).exits(0).stdout
    }

    pub fn wait_until(&self, what: &str, mut condition: impl FnMut() -> bool) {
        let start = Instant::now();
        while !condition() {
            let log = || fs::read_to_string(self.folder.path().join("daemons.log")).unwrap();
            assert!(start.elapsed() < PATIENCE, "waited in vain until {what}:\n{}", log());
            thread::sleep(Duration::from_millis(100));
        }
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.reach(Command::new(words.next().unwrap()));
        command.args(words).current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }

    fn spawn(&mut self, line: &str) {
        let log = self.folder.path().join("daemons.log");
        let log = fs::File::options().create(true).append(true).open(log).unwrap();
        let mut command = self.command(line);
        command.env("LD_PRELOAD", self.folder.path().join("host.so"));
        let daemon = command.stdout(Stdio::null()).stderr(log).spawn();
        self.daemons.push(daemon.unwrap_or_else(|error| panic!("cannot start `{line}`: {error}")));
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Tasks outlive their daemon, so they go first.
        let mut queue = self.command("squeue --noheader");
        let _ = self.command("scancel --me").output();
        let start = Instant::now();
        while queue.output().is_ok_and(|jobs| !jobs.stdout.is_empty()) && start.elapsed() < PATIENCE
        {
            thread::sleep(Duration::from_millis(100));
        }
        for mut daemon in self.daemons.drain(..).rev() {
            let _ = nix::sys::signal::kill(pid_of(&daemon), nix::sys::signal::SIGTERM);
            let _ = daemon.wait();
        }
    }
}

pub fn pid_of(child: &Child) -> nix::unistd::Pid {
    nix::unistd::Pid::from_raw(child.id() as i32)
}

fn configuration(root: &str, user: &str, [controller_port, node_port]: [u16; 2]) -> String {
    format!(
        "ClusterName=ringsmith
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={root}/munge.socket
StateSaveLocation={root}/state
SlurmdSpoolDir={root}/spool
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=localhost Default=YES
"
    )
}

fn assert_only_on_loopback(port: u16) {
    const LISTENING: &str = "0A";
    let sockets = fs::read_to_string("/proc/net/tcp").unwrap();
    let rows = sockets.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let on_port =
        rows.filter(|row| row[3] == LISTENING && row[1].ends_with(&format!(":{port:04X}")));
    assert_eq!(on_port.map(|row| row[1]).collect::<Vec<_>>(), [format!("0100007F:{port:04X}")]);
}
