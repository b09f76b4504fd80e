import { expect, test } from 'vitest';
import { adapt } from './adapt.ts';
import { commandWords, parseEngineCommand } from './command-line.ts';

function adapted(line) {
  const { command, changes } = adapt(parseEngineCommand(line.split(' '), false), 'run');
  return { line: commandWords(command).join(' '), changes: changes.join('\n') };
}

test.each([
  ['docker run --network name=shop,alias=web,ip=10.0.0.2 image', '--network=name=shop ', /alias from.*ip from/s],
  ['podman run --network shop:alias=web,mtu=1400 image', '--network=shop:mtu=1400 ', /alias from --network/],
  ['podman run --network shop:alias=web image', '--network=shop ', /alias from --network/],
  ['docker run --network shop -h web image', '--network=shop ', /removed --hostname/],
  ['docker run -l traefik.http.routers.r.rule=Host(web) -l team=a image', '--label=team=a', /removed --label traefik/],
  ['docker run -l caddy=web -l caddy_1.reverse_proxy=web image', 'false --name', /removed --label caddy_1/],
  ['docker run -e VIRTUAL_HOST=web image', '--env=VIRTUAL_HOST= ', /emptied VIRTUAL_HOST/],
  ['docker compose run job', '--label=traefik.enable=false', /added the label traefik/],
])("no probe answers to production's name: %s", (pasted, kept, said) => {
  const { line, changes } = adapted(pasted);
  expect(line).not.toContain('web');
  expect(line).toContain(kept);
  expect(changes).toMatch(said);
});

test.each([
  'docker run --network=none --hostname=web',
  'docker run --hostname=web',
  'docker run --network=container:web --label=caddyshack=1 --env=VIRTUAL_HOSTS=web',
  'podman run --network=slirp4netns:allow_host_loopback=false,cidr=10.0.2.0/24',
])('what routes nothing stays: %s', (pasted) => {
  expect(adapted(`${pasted} image`).line).toContain(`${pasted} `);
});
