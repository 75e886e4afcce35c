#!/bin/sh
# Lists one job's processes on this node, for jobexplain. It only reads, and takes about a second.
#
#   sh probe.sh                             the job that it runs in, or else all of your own processes
#   sh probe.sh slurm JOB...                numeric IDs, as in SLURM_JOB_ID
#   sh probe.sh gridengine JOB SPOOL_DIR    JOB or JOB.TASK; execd_spool_dir, or this node's folder in it
#   sh probe.sh hyperqueue OWNER            that user's hq workers and their tasks
#
# Each line of the output names the format's version and the node, so the lines of many nodes may be mixed.
# Command lines are printed as they are. Environments are not read.

# A driver or a process that is stuck must not cost the whole listing.
briefly() { if command -v timeout >/dev/null; then timeout -s KILL 5 "$@"; else "$@"; fi; }

# Prints FILE:LINE for the files named on standard input. Unlike awk, grep survives a process that ends meanwhile.
matching() { xargs grep -asHE "$1" /dev/null; }

# A command line is read from the process's memory, which may be locked.
whole_if_quick() { briefly xargs grep -asH '' /dev/null; }

printable() { tr '\000-\011\013-\037\177' '[ *]'; }

# Shared by both awk programs. A name may hold ") " or a newline, so a file's lines are joined and cut at the last ") ".
SLURP='
/^\/proc\// { file = substr($0, 1, index($0, ":") - 1); text[file] = text[file] substr($0, length(file) + 2) " "; next }
function stat(record) {
  if (!match(record, /^.*\) /)) return 0
  name = substr(record, index(record, "(") + 1, RLENGTH - index(record, "(") - 2)
  return split(substr(record, RLENGTH + 1), field, " ") >= 37
}
function status(folder, key,    all) {
  all = " " text[folder "/status"]
  if (!match(all, " " key ": +[-0-9, ]*")) return ""
  all = substr(all, RSTART + length(key) + 2, RLENGTH - length(key) - 2); gsub(/^ +| +$/, "", all)
  return all
}'

# Prints PID=JOB for each process to list.
members() {
  {
    printf '%s\n' /proc/[0-9]*/stat | matching ''
    printf '%s\n' /proc/[0-9]*/status /proc/[0-9]*/cgroup | matching '^(Uid|Groups):|^[0-9].*slurm.*/job_'
    [ "$scope" != gridengine ] || return 0
    printf '%s\n' /proc/[0-9]*/comm | matching '^(slurmstepd|hq)' | sed 's/comm:.*/cmdline/' | whole_if_quick
    if [ "$scope" = slurm ]; then for job in $jobs; do briefly scontrol listpids "$job"; done; fi
  } | printable | awk -v scope="$scope" -v jobs="$jobs" -v groups="$groups" -v uid="$uid" -v self=$$ "$SLURP"'
    $1 ~ /^[0-9]+$/ { tracked[$1] = $2 }
    function number(from, pattern) {
      if (!match(from, pattern)) return ""
      from = substr(from, RSTART, RLENGTH); gsub(/[^0-9]/, "", from)
      return from
    }
    function belongs(pid,    folder, id, list, i) {
      folder = "/proc/" pid
      if (scope == "gridengine") {
        for (i = split(status(folder, "Groups"), list, " "); i; i--) if (index(" " groups " ", " " list[i] " ")) return jobs
        return ""
      }
      id = pid in tracked ? tracked[pid] : number(text[folder "/cgroup"], "/job_[0-9]+[/ ]")
      if (id == "" && comm[pid] == "slurmstepd") id = number(text[folder "/cmdline"], "[[][0-9]+[.]")
      if (scope == "slurm") return id != "" && index(" " jobs " ", " " id " ") ? id : ""
      if (status(folder, "Uid") + 0 != uid) return ""
      if (scope == "hyperqueue" && !(comm[pid] ~ /^hq/ && text[folder "/cmdline"] ~ / worker +start /)) return ""
      return id == "" ? "-" : id
    }
    function spread(root, id,    queue, first, last, list, i) {
      queue[first = last = 1] = root
      for (; first <= last; first++) {
        if (job[queue[first]] != "") continue
        job[queue[first]] = id
        for (i = split(children[queue[first]], list, " "); i; i--) if (id == "self" || own[list[i]] == "") queue[++last] = list[i]
      }
    }
    END {
      for (file in text) if (file ~ /\/stat$/ && stat(text[file])) {
        pid = text[file] + 0; comm[pid] = name; parent[pid] = field[2]; children[field[2]] = children[field[2]] " " pid
      }
      for (pid in comm) own[pid] = belongs(pid)
      spread(self, "self")
      for (pid = parent[self]; pid > 1 && (pid in comm); pid = parent[pid]) {
        if (comm[pid] !~ /^(timeout|sshd|slurmstepd|qrsh_starter)/ && !(parent[pid] in comm && comm[parent[pid]] ~ /^sshd/)) break
        job[pid] = "self"
      }
      for (pid in own) if (own[pid] != "") spread(pid, own[pid])
      for (pid in own) if (own[pid] != "" && job[pid] != "self" && parent[pid] in comm)
        if (comm[parent[pid]] ~ /^(slurmstepd|sge_shepherd)/ && job[parent[pid]] == "") job[parent[pid]] = job[pid]
      for (pid in job) if (job[pid] != "" && job[pid] != "self") print pid "=" job[pid]
    }'
}

# One reading of the members' counters and of the GPUs. With "last", also of all that is needed only once.
sample() {
  listed=$(members) folders=
  for member in $listed; do folders="$folders /proc/${member%=*}"; done
  read -r uptime _ </proc/uptime
  echo "sample $uptime"
  for folder in $folders; do printf '%s\n' "$folder"/stat "$folder"/task/*/stat "$folder"/task/*/schedstat; done | matching ''
  if [ "$1" = last ]; then
    for member in $listed; do echo "member ${member%=*} ${member#*=}"; done
    for folder in $folders; do printf '%s\n' "$folder"/status "$folder"/task/*/status; done |
      matching '^(Uid|VmRSS|Cpus_allowed_list):'
    for folder in $folders; do printf '%s\n' "$folder"/wchan "$folder"/cmdline; done | whole_if_quick
  fi
  command -v nvidia-smi >/dev/null || return 0
  briefly nvidia-smi --query-gpu=uuid,index,utilization.gpu,memory.used,memory.total,name --format=csv,noheader,nounits |
    sed 's/^/gpu /'
  briefly nvidia-smi --query-compute-apps=gpu_uuid,pid --format=csv,noheader | sed 's/^/app /'
}

report() {
  awk -v prefix="probe/1 $host" -v hz="$(getconf CLK_TCK || echo 100)" -v inside="$inside" -v held="$held_gpus" "$SLURP"'
    $1 == "sample" { began = now; now = $2; for (file in text) before[file] = text[file]; split("", text) }
    $1 == "member" { pids[++count] = $2; job[$2] = $3 }
    $1 == "gpu" && split(substr($0, 5), cell, ", ") >= 6 {
      if (!(cell[1] in gpu)) uuids[++gpus] = cell[1]
      if (cell[3] ~ /^[0-9]/ && cell[3] + 0 >= busy[cell[1]] + 0) busy[cell[1]] = cell[3]
      gpu[cell[1]] = pair("index", cell[2]) pair("used_mib", cell[4]) pair("total_mib", cell[5]); model[cell[1]] = cell[6]
    }
    $1 == "app" && count && split(substr($0, 5), cell, ", ") == 2 && cell[2] in job {
      users[cell[1]] = users[cell[1]] "," cell[2]; holder[cell[1]] = job[cell[2]]
    }
    function pair(key, value) { return value == "" || value == "-" || value ~ /^[[]/ ? "" : " " key "=" value }
    function figure(key, value, digits) { return sprintf(" %s=%." digits "f", key, value < 0 ? 0 : value) }
    function user(uid,    command) {
      if (!(uid in names)) {
        command = "id -nu " uid; names[uid] = uid; command | getline names[uid]; close(command); gsub(/ /, "_", names[uid])
      }
      return names[uid]
    }
    # Sets ran and queued, in seconds. schedstat is finer than stat, and knows how long a thread waited for a CPU.
    function times(from, folder,    fine) {
      ran = queued = 0; timed = 0
      if (!stat(from[folder "/stat"])) return 0
      ran = (field[12] + field[13]) / hz
      if (split(from[folder "/schedstat"], fine, " ") == 3 && fine[1] > 0) { ran = fine[1] / 1e9; queued = fine[2] / 1e9; timed = 1 }
      return 1
    }
    # Sets use and cpu. A thread that the first reading missed counts from zero only if it was born since.
    function measure(folder,    known, ran_before, queued_before) {
      known = times(before, folder); ran_before = ran; queued_before = queued; was = known ? field[1] : ""
      if (!times(text, folder)) return 0
      known = known || field[20] / hz >= began - 1
      use = known ? 100 * (ran - ran_before) / (now - began) : ""
      waiting = !timed ? "" : figure("queued", queued, 2) (known ? figure("queued_now", 100 * (queued - queued_before) / (now - began), 1) : "")
      return 1
    }
    function show(pid,    folder, list, i, last, lines, sum, sum_now, reaped, command) {
      last = split(tasks[pid], list, " ")
      for (i = 1; i <= last; i++) if (measure(folder = "/proc/" pid "/task/" list[i])) {
        sum += ran; sum_now += use
        lines[i] = prefix " thread pid=" pid " tid=" list[i] " state=" field[1] figure("cpu", ran, 3) (use == "" ? "" : figure("now", use, 1)) \
          waiting " on=" field[37] pair("allowed", status(folder, "Cpus_allowed_list")) " name=" name
      }
      folder = "/proc/" pid
      reaped = stat(before[folder "/stat"]) ? field[14] + field[15] : 0
      if (!measure(folder)) return 0
      command = text[folder "/cmdline"]; sub(/ +$/, "", command)
      if (length(command) > 2000) { command = substr(command, 1, 2000); sub(/[^ ]*$/, "[cut]", command) }
      if (command == "") command = "[" name "]" (field[1] == "Z" ? " <defunct>" : "")
      sub(/^0? $| +$/, "", text[folder "/wchan"])
      print prefix " process pid=" pid " ppid=" field[2] pair("job", job[pid]) " user=" user(status(folder, "Uid") + 0) \
        " state=" field[1] pair("was", was) figure("age", now - field[20] / hz, 1) figure("cpu", ran > sum ? ran : sum, 3) \
        (use == "" ? "" : figure("now", use > sum_now + 2 ? use : sum_now, 1)) figure("reaped", (field[14] + field[15]) / hz, 2) \
        figure("reaped_now", 100 * (field[14] + field[15] - reaped) / hz / (now - began), 1) " threads=" field[18] \
        pair("rss_kib", status(folder, "VmRSS")) pair("wchan", text[folder "/wchan"]) " command=" command
      for (i = 1; i <= last; i++) if (i in lines) print lines[i]
      return 1
    }
    END {
      for (file in text) if (split(file, part, "/") == 6 && part[6] == "stat") tasks[part[3]] = tasks[part[3]] " " part[5]
      for (n = 1; n <= count; n++) shown += show(pids[n])
      for (n = 1; n <= gpus; n++) {
        id = uuids[n]
        if (inside != "" && held == gpus) holder[id] = inside
        print prefix " gpu" gpu[id] pair("busy", busy[id]) pair("job", holder[id]) pair("pids", substr(users[id], 2)) " name=" model[id]
      }
      print prefix " end processes=" shown + 0 figure("window", now - began, 2)
    }'
}

# Grid Engine marks a job's processes with an extra group, whose number differs from node to node.
job_groups() {
  case $2 in *.*) task=$2 ;; *) task="$2.*" ;; esac
  for folder in "$1" "$1/$host" "$1/$host".*; do
    [ -x "$folder/active_jobs" ] || continue
    for file in "$folder"/active_jobs/$task/addgrpid "$folder"/active_jobs/$task/*/addgrpid; do
      if [ -r "$file" ]; then read -r group <"$file"; printf '%s ' "$group"; elif [ -e "$file" ] || { [ -d "${file%/*}" ] && [ ! -x "${file%/*}" ]; }; then return 1; fi
    done
    return 0
  done
  return 1
}

usage() { echo "usage: probe.sh [slurm JOB... | gridengine JOB SPOOL_DIR | hyperqueue OWNER]" >&2; exit 2; }

main() {
  export LC_ALL=C
  read -r host </proc/sys/kernel/hostname
  host=${SLURMD_NODENAME:-${host%%.*}}
  # In a component of a heterogeneous job, SLURM_JOB_ID names the leader.
  here=$SLURM_JOB_ID
  while read -r cgroup; do
    case $cgroup in *slurm*/job_[0-9]*/*) cgroup=${cgroup##*/job_}; here=${cgroup%%/*} ;; esac
  done </proc/self/cgroup
  if [ $# = 0 ] && [ -n "$here" ]; then
    set -- slurm "$here"
  elif [ $# = 0 ] && [ -n "$JOB_ID" ] && [ -n "$SGE_JOB_SPOOL_DIR" ]; then
    case $SGE_TASK_ID in [0-9]*) task=.$SGE_TASK_ID ;; *) task= ;; esac
    set -- gridengine "$JOB_ID$task" "${SGE_JOB_SPOOL_DIR%/active_jobs/*}"
  fi
  scope=${1:-own} jobs='' groups='' uid='' blind='' inside='' held_cpus='' held_gpus=''
  [ -r /proc/1/stat ] || blind=hidepid
  case $scope:$# in
    slurm:1) usage ;;
    slurm:*) shift; jobs=$* ;;
    gridengine:3) jobs=$2 ;;
    hyperqueue:2) uid=$(id -u -- "$2") || exit 1 ;;
    own:0) uid=$(id -u) ;;
    *) usage ;;
  esac
  case $jobs in *[!0-9.\ ]*) usage ;; esac
  if [ "$scope" = gridengine ]; then groups=$(job_groups "$3" "$jobs") || blind=spool; fi
  if [ "$scope" = slurm ] && [ "$jobs" = "$here" ] && [ -n "$SLURMD_NODENAME" ]; then
    inside=$jobs held_gpus=$SLURM_GPUS_ON_NODE
    # A step that was given a number of CPUs is told only of those.
    [ -n "$SLURM_CPUS_PER_TASK" ] || held_cpus=$SLURM_CPUS_ON_NODE
  fi
  # hidepid leaves a user's own processes in sight.
  if [ "$blind" = hidepid ] && { [ -n "$inside" ] || [ "$uid" = "$(id -u)" ]; }; then blind=; fi

  read -r load _ </proc/loadavg
  named=; for job in $jobs; do named=$named${named:+,}$job; done
  echo "probe/1 $host node scope=$scope${named:+ jobs=$named} cpus=$(getconf _NPROCESSORS_ONLN)" \
    "load=$load${held_cpus:+ held_cpus=$held_cpus}${held_gpus:+ held_gpus=$held_gpus}${blind:+ blind=$blind}"
  { sample first; sleep 1; sample last; } 2>/dev/null | printable | report 2>/dev/null
}

# The script itself may be on standard input, so nothing that it starts may read from there.
main "$@" </dev/null
