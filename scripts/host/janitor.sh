#!/bin/sh
# janitor.sh FOLDER CGROUP...
# Removes a test host's remains when standard input closes, which it does however the starter ends.
folder=$1
shift
read -r _

# A cgroup goes only when its last process has, so after this loop nothing writes to the folder.
for group; do
  tries=0
  while [ -d "$group" ] && ! find "$group" -depth -type d -exec rmdir {} + 2>/dev/null; do
    tries=$((tries + 1))
    if [ "$tries" -ge 200 ]; then
      echo "Cannot remove the cgroup $group" >&2
      break
    fi
    sleep 0.05
  done
done
rm -rf --one-file-system "$folder"
