#!/bin/sh
# A chained CNI plugin that stands in for a NetworkPolicy enforcer, which the bridge plugin is not.
# It cuts off the pods of the namespace "enforced" before they start, and those of "late" four seconds after.
input=$(cat)
deny='for tables in iptables ip6tables; do
  printf "*filter\n-A OUTPUT ! -o lo -j DROP\n-A INPUT ! -i lo -j DROP\nCOMMIT\n" | $tables-restore || exit
done'
case $CNI_COMMAND in
  VERSION) echo '{"cniVersion":"0.4.0","supportedVersions":["0.4.0"]}' ;;
  ADD)
    case ";$CNI_ARGS;" in
      *";K8S_POD_NAMESPACE=enforced;"*) nsenter --net="$CNI_NETNS" sh -c "$deny" || exit ;;
      *";K8S_POD_NAMESPACE=late;"*) nsenter --net="$CNI_NETNS" sh -c "sleep 4; $deny" </dev/null >/dev/null 2>&1 & ;;
    esac
    printf %s "$input" | node -p 'JSON.stringify(JSON.parse(fs.readFileSync(0)).prevResult)'
    ;;
esac
