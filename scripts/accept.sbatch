#!/usr/bin/env bash
# A Slurm job that accepts the nodes it is given. Copy it, and set the line rate for your site:
#
#   sbatch --nodelist='n[001-500]' --nodes=500 accept.sbatch [FOLDER [ACCEPT OPTION...]]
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

line_rate=${LINE_RATE:-100Gb/s}
topology=${TOPOLOGY:-/etc/slurm/topology.conf}
pipesweep=${PIPESWEEP:-pipesweep}

folder=${1:-accept-$SLURM_JOB_ID}
folder=${folder%/}
options=(--output "$folder" --line-rate "$line_rate" "${@:2}")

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

if was_requeued; then
    options+=(--resume)
elif [[ " ${*:2} " != *" --resume "* ]] && holds_idle_run; then
    mv --verbose --no-target-directory --backup=numbered -- "$folder" \
        "$folder-$(date --reference="$folder/links.csv" +%Y%m%d-%H%M%S)" || exit 2
fi
if [[ -r $topology ]]; then
    options+=(--topology "$topology")
fi

# Add the --mpi option that suits the MPI which pipesweep was built with, unless it is the default.
srun "$pipesweep" accept "${options[@]}"
status=$?

if [[ -s $folder/drain.txt ]]; then
    echo "To drain the failed hosts:"
    echo "  scontrol update state=drain reason=network nodename=$(paste -sd, "$folder/drain.txt")"
fi
exit "$status"
