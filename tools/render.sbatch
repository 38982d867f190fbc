#!/bin/sh
# Renders one image with a Slurm job array. Each task takes a shard of the samples, and a task that is killed and
# requeued goes on from its checkpoint.
#
#   job=$(sbatch --parsable --array=0-7 --gpus=1 render.sbatch parts scene.pbrt --spp 65536)
#   sbatch --dependency=afterok:$job --wrap 'lucerna merge parts/part-*[0-9].exr -o scene.exr'
#
# The first argument is a folder that all nodes share, and the rest go to `lucerna render`. Set LUCERNA to the program
# if it is not on the path. To run some tasks again, as with --array=3,5, set SHARDS to the size of the whole array.
#
#SBATCH --job-name=lucerna
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu
folder=${1:?usage: sbatch --array=0-N render.sbatch FOLDER SCENE [OPTION...]}
shift
shard=${SLURM_ARRAY_TASK_ID:?submit this with --array=0-N}
mkdir -p "$folder"
# With exec, Slurm's SIGTERM reaches the renderer, which saves a checkpoint before it ends.
exec "${LUCERNA:-lucerna}" render "$@" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --resume -o "$folder/part-$shard.exr"
