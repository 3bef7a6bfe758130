#!/usr/bin/env bash
# Renders on a Slurm cluster: a bake, then an array of shards, then a join.
#
#     bash slurm.sh SCENE MOVIE [SHARDS]
#
# Every node needs `animator` on its PATH, and this folder. sbatch reads the rest from variables such as
# SBATCH_PARTITION and SBATCH_TIMELIMIT. If a shard is lost, the join's log names its frames: run this again, and only
# those are drawn. After a change to the scene, all are.
#SBATCH --cpus-per-task=1
#SBATCH --output=%x-%j.log
set -euo pipefail
scene=${1:?give a scene} movie=${2:?give a movie} shards=${3:-8} stage=${4:-submit}
frames=$movie.frames/ threads=${SLURM_CPUS_PER_TASK:-1}

# submit STAGE OPTION... queues this script for one stage, and prints the job's number.
submit() {
    sbatch --parsable --job-name "animator-$1" --kill-on-invalid-dep=yes "${@:2}" \
        "$0" "$scene" "$movie" "$shards" "$1" | cut -d';' -f1
}

case $stage in
submit)
    animator check "$scene"
    bake=$(submit bake)
    array=$(submit shard --dependency "afterok:$bake" --array "1-$shards")
    join=$(submit join --dependency "afterany:$array")
    echo "bake $bake, shards $array, join $join"
    ;;
bake) exec animator bake "$scene" --threads "$threads" ;;
shard) exec animator render "$scene" -o "$frames" --shard "$SLURM_ARRAY_TASK_ID/$shards" --skip-existing --threads "$threads" ;;
join) exec animator join "$frames" --scene "$scene" -o "$movie" --threads "$threads" ;;
esac
