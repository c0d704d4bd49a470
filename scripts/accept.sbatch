#!/usr/bin/env bash
# A Slurm job that accepts the nodes it is given. Copy it, and set the line rate for your site:
#
#   sbatch --nodelist='n[001-500]' --nodes=500 accept.sbatch [FOLDER [ACCEPT OPTION...]]
#
# A job that is requeued, or submitted again with the same folder, goes on where it stopped. Its
# exit status is the verdict: 0 passed, 1 failed, 2 bad usage, 3 incomplete.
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
options=(--output "$folder" --resume --line-rate "$line_rate" "${@:2}")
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
