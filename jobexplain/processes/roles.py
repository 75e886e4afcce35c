"""What each process is there for. Only work is judged by its use of the CPU."""

import functools
import re

from jobexplain.model.processes import Process, Role
from jobexplain.processes.node import Node
from jobexplain.processes.programs import has_terminal, program_of


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


EXTERN_SLEEP = "sleep 100000000"  # keeps Slurm's extern step alive
SHELLS = _names("sh bash dash zsh ksh csh tcsh fish ash")
MPI_LAUNCHERS = _names("mpirun mpiexec mpiexec.hydra orterun prterun mpirun.openmpi mpiexec.openmpi mpirun.mpich")
NODE_LAUNCHERS = _names("orted prted hydra_pmi_proxy pmi_proxy")
RANK_STARTERS = MPI_LAUNCHERS | NODE_LAUNCHERS | _names("slurmstepd qrsh_starter")
_LAUNCHERS = RANK_STARTERS | _names(
    "srun salloc sbatch slurm_script prte hydra_bstrap_proxy mpispawn "
    "mpirun_rsh mpd aprun jsrun ibrun palsd charmrun qrsh qlogin sge_shepherd sge_coshepherd pbs_demux "
    "pbs_tmrsh pbs_attach pbsdsh ssh rsh rshd time timeout env nohup numactl taskset stdbuf xargs sudo su runuser "
    "torchrun singularity apptainer starter starter-suid Singularity Apptainer tini dumb-init docker-init"
)
_MONITORS = _names("ps top htop atop btop pstree pgrep watch nvtop nvidia-smi")
_DESK_TOOLS = _names(
    "grep egrep fgrep less more tail head sort wc awk cat tee vi vim nano emacs man tmux screen SCREEN"
)
_DAEMONS = re.compile(
    r"(?:systemd|dbus|rpc|sssd|polkit|abrt|gvfs|containerd|nvidia-persi|nv-hosten|nv-fabric|zabbix|wazuh|pbs_(?:mom|se|sc|co))"
    r".*|init|launchd|sd-pam|sshd|slurmd|slurmctld|slurmdbd|slurmrestd|slurmscriptd|munged|sge_execd|sge_qmaster|trqauthd"
    r"|crond?|atd|a?getty|mingetty|r?syslogd|syslog-ng|auditd|chronyd|ntpd|irqbalance|NetworkManager|dhclient|tuned|udevd"
    r"|automount|gssproxy|nscd|nslcd|smartd|mcelog|rasdaemon|acpid|lvmetad|multipathd|firewalld|snapd|dockerd|kubelet"
    r"|collectd|telegraf|gmond|nrpe|node_exporter?|mmfsd|mmksh|ssh-agent|gpg-agent|sftp-server|xinetd|snmpd|qmgr|pickup"
)
_KERNEL_THREADS = re.compile(
    r"kthreadd|kernel_task|(?:kworker|ksoftirqd|migration|watchdog|cpuhp|idle_inject|irq|jbd2|rcuo[a-z]?)/.*|rcu_\w+|kswapd\d+"
)
_SYSTEM_FOLDERS = ("/sbin/", "/usr/sbin/", "/usr/libexec/", "/lib/systemd/", "/usr/lib/systemd/", "/System/")
_SERVICE_ACCOUNTS = re.compile(
    r"_\w+|systemd.*|daemon|dbus|message.*|rpc|rpcuser|polkitd|postfix|chrony|ntp|munge|nrpe|nagios|telegraf|syslog|avahi"
    r"|libstor.*|ganglia|zabbix|prometh.*|rtkit|colord|gdm|nscd|nslcd|haldaemon|smmsp|statd|uuidd"
)
_ROOT = ("root", "0")
_BUSY_PERCENT = 20


def role_by_itself(process: Process) -> Role:
    """The role that a process's own row suggests."""
    command, user = process.command or "", process.user
    if (user in _ROOT or user is None) and _is_kernel_thread(process, command):
        return "kernel"
    program = program_of(process)
    role = _role_of_program(program)
    if role == "system" and command.startswith("sshd") and ("@" in command or command.endswith("[priv]")):
        return "viewer"
    if program in SHELLS:
        if _is_busy(process):
            return "work"
        interactive = command.startswith("-") or (has_terminal(process) and " " not in command)
        return "viewer" if interactive else "launcher"
    if role == "work" and command == EXTERN_SLEEP:
        return "launcher"
    if role == "work" and (command.startswith(_SYSTEM_FOLDERS) or _is_service_account(user)):
        return "system"
    return "work" if role == "viewer" and program in _DESK_TOOLS and _is_busy(process) else role


def _is_kernel_thread(process: Process, command: str) -> bool:
    if process.state and process.state[0] == "Z":
        return False
    if command.startswith("["):
        return command.endswith("]") and not process.memory
    return (process.memory == 0 and process.user is not None) or bool(_KERNEL_THREADS.fullmatch(command))


@functools.lru_cache(maxsize=4096)
def _role_of_program(program: str) -> Role:
    cut_short = program.endswith("+") or len(program) == 15  # by top, or by the kernel
    if program in _LAUNCHERS or program.startswith("sge_shepherd") or re.fullmatch(r"\d+\.[\w.-]+\.SC", program):
        return "launcher"
    if cut_short and len(program) > 6 and any(name.startswith(program.rstrip("+")) for name in _LAUNCHERS):
        return "launcher"
    if program in _MONITORS or program in _DESK_TOOLS:
        return "viewer"
    return "system" if _DAEMONS.fullmatch(program) else "work"


@functools.lru_cache(maxsize=1024)
def _is_service_account(user: str | None) -> bool:
    return bool(user and _SERVICE_ACCOUNTS.fullmatch(user))


def _is_busy(process: Process) -> bool:
    percent = process.cpu_percent if process.cpu_percent_now is None else process.cpu_percent_now
    return (percent or 0) >= _BUSY_PERCENT and (process.cpu_seconds is None or process.cpu_seconds >= 2)


def settle_roles(nodes: list[Node]) -> None:
    """Correct each role by the process's place in the forest. Parents come first, and jobs are known."""
    whole_machine = any(node.role == "kernel" or (node.process.pid == 1 and node.role == "system") for node in nodes)
    for node in nodes:
        process, parent = node.process, node.parent
        if parent and parent.role == "kernel" and parent.process.pid == 2:
            node.role = "kernel"
        elif node.job:
            if node.role != "launcher":
                node.role = _role_in_job(node)
        elif whole_machine and process.user in _ROOT and node.role in ("work", "launcher") and _is_unattended(node):
            node.role = "system"


def _role_in_job(node: Node) -> Role:
    """In a batch job nobody is watching: its `awk` is work, and its login shell starts the script."""
    program = program_of(node.process)
    if node.role == "viewer" and program not in _MONITORS and not has_terminal(node.process):
        return "work" if program in _DESK_TOOLS else "launcher"
    return "work" if node.role == "system" and not _DAEMONS.fullmatch(program) else node.role


def _is_unattended(node: Node) -> bool:
    """Root also runs real work, above all in containers: from a terminal, under a launcher, or keeping a CPU busy."""
    process, parent = node.process, node.parent
    launched = parent is not None and parent.role in ("launcher", "work", "viewer")
    starts_ranks = node.role == "launcher" and program_of(process) not in SHELLS | {"sudo", "su", "runuser"}
    return not (launched or starts_ranks or has_terminal(process) or _is_busy(process))
