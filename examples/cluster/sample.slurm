#!/usr/bin/env bash
# sbatch sample.slurm PROBLEM.toml [MORE FLAGS OF graft sample]
#
# Samples until the problem is done, over up to 50 time limits. Set the resources for your cluster:
# a task for each GPU, with a second core that writes checkpoints; or without GPUs a task for each
# core and --device cpu.
#SBATCH --job-name=graft
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#
# Three minutes before the limit Slurm signals the ranks, which checkpoint and exit with status 4.
#SBATCH --signal=USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append

# Some versions of srun do not inherit it.
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}

# If MPI does not start or does not join the ranks, add --mpi=pmix or --mpi=pmi2 (srun --mpi=list).
srun graft sample --resume --grace 120 "$@"
status=$?

# The bound ends a job that cannot finish one step within the limit.
if ((status == 4 && ${SLURM_RESTART_COUNT:-0} < 50)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
