#!/usr/bin/env bash
# A Slurm job that accepts the nodes it is given:
#
#   sbatch --nodelist='n[001-500]' accept.sbatch [FOLDER] [ACCEPT OPTION...]
#
# Options before the script are sbatch's and override the #SBATCH lines: with four adapters a node,
# give --ntasks-per-node=4. Those after it are accept's and override what the script would give.
#
# Every job measures afresh, and first renames an earlier run in FOLDER to FOLDER-DATE-TIME. A job
# that is requeued goes on where it stopped, and so does one that is given --resume. The exit status
# is the verdict: 0 passed, 1 failed, 2 bad usage, 3 incomplete.
#
#SBATCH --job-name=accept
#SBATCH --output=accept-%j.log
#SBATCH --open-mode=append
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --time=00:30:00
set -uo pipefail

pipesweep=${PIPESWEEP:-pipesweep}
mpi=${SLURM_MPI_TYPE:-$("$pipesweep" --srun-mpi)} || exit 2
line_rate=${LINE_RATE:-}
topology=${TOPOLOGY:-} # a file or "none"; without it, what scontrol shows
folder=accept-$SLURM_JOB_ID
resume=false
earlier=

if [[ ${1:--} != -* ]]; then
    folder=$1
    shift
fi
options=()
while (($#)); do
    [[ $1 == --*=* ]] && set -- "${1%%=*}" "${1#*=}" "${@:2}"
    [[ $1 == -o?* ]] && set -- -o "${1#-o}" "${@:2}"
    case $1 in
    -o | --output)
        folder=${2:-}
        shift
        ;;
    --resume) resume=true ;;
    --topology) topology=none ;;&
    # A rate for some hosts, as HOSTS=RATE, leaves the others theirs.
    --line-rate) [[ ${2:-} == *=* ]] || line_rate= ;;&
    *) options+=("$1") ;;
    esac
    shift
done
folder=${folder%/}

# scrontab starts each night's job by requeuing the last, so the run must also be a recent one.
was_requeued() {
    ((${SLURM_RESTART_COUNT:-0} > 0)) && grep -qsx finished,no "$folder/run.csv" &&
        [[ $(find "$folder/links.csv" -mmin -720) ]]
}

holds_idle_run() {
    [[ -f $folder/run.csv && -f $folder/links.csv ]] || return
    flock --nonblock --conflict-exit-code 75 "$folder/links.csv" true
    (($? != 75))
}

last_written() {
    stat --format='%i %y' -- "$folder/run.csv" 2>/dev/null
}

was_requeued && resume=true
own=(--output "$folder")
if $resume; then
    own+=(--resume)
elif holds_idle_run; then
    earlier=$folder-$(date --reference="$folder/links.csv" +%Y%m%d-%H%M%S)
    mv --verbose --no-target-directory --backup=numbered -- "$folder" "$earlier" || exit 2
fi
# A resumed run keeps the topology that it began with.
if [[ ! $topology ]] && ! $resume; then
    shown=$(mktemp "scontrol-topology-$SLURM_JOB_ID-XXX") || exit 2
    trap 'rm -f "$shown"' EXIT
    if scontrol show topology >"$shown" 2>/dev/null && grep -q Nodes= "$shown"; then
        topology=$shown
    else
        echo "scontrol shows no topology, so the switches are inferred from latency."
    fi
fi
[[ ${topology:-none} == none ]] || own+=(--topology "$topology")
[[ ! $line_rate ]] || own+=(--line-rate "$line_rate")

before=$(last_written)
# pipesweep binds each rank itself, to a core near its adapter.
srun --mpi="$mpi" --cpu-bind=none "$pipesweep" accept "${own[@]}" "${options[@]}"
launched=$?

# srun's status is no verdict: its own errors give 1, and the ranks that it kills 137.
if ((launched == 2)); then
    [[ ! $earlier || -e $folder ]] || mv --verbose --no-target-directory -- "$earlier" "$folder"
    exit 2
fi
if [[ $(last_written) == "$before" ]] || ! holds_idle_run; then
    echo "Nothing was measured: srun ended with status $launched." >&2
    exit 3
fi
verdict=$("$pipesweep" judge -- "$folder")
status=$?
((status == launched)) || printf '\nThe verdict in %s:\n%s\n' "$folder" "$verdict"
((status <= 1)) || exit 3

if [[ -s $folder/drain.txt ]]; then
    echo "To drain the failed hosts:"
    echo "  scontrol update state=drain reason=network nodename=$(paste -sd, "$folder/drain.txt")"
fi
exit "$status"
