#!/bin/sh
# clean-up.sh WORKSPACE: drops the file system that run-job.mjs made for a job, with everything in it.
if mountpoint -q "$1"; then umount --lazy "$1"; fi
