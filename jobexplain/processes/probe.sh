#!/bin/sh
# Usage: probe.sh slurm JOB... | gridengine JOB SPOOL_DIR | hyperqueue OWNER
