# Steps on the network. Only `dial` sends anything.


def target_of(word):
    protocol, host, port = word.decode().split('/')[:3]
    return protocol, host, int(port), socket.AF_INET6 if ':' in host else socket.AF_INET


def refusal():
    """The error by which the runtime itself refuses every connection, if it does."""
    if DENO:
        return None if is_granted('net') else 'EACCES'
    return None if HAS_HOST else 'ENOSYS'


def call(word, payload, seconds):
    protocol, host, port, family = target_of(word)
    kind = socket.SOCK_STREAM if protocol == 'tcp' else socket.SOCK_DGRAM
    seen = {'connected': 0, 'failure': ''}
    try:
        with socket.socket(family, kind, (58 if ':' in host else 1) if protocol == 'icmp' else 0) as one:
            one.settimeout(seconds)
            one.connect((host, port))
            seen['connected'] = int(protocol == 'tcp')
            if payload:
                one.send(payload)
                seen['reply'] = one.recv(256)
    except OSError as error:
        seen['failure'] = errno_of(error) if error.errno else 'ETIMEDOUT'
    return seen


async def call_over_bridge(word, payload, seconds):
    protocol, host, port, _ = target_of(word)
    if protocol == 'icmp' or not HAS_HOST:
        return {'connected': 0, 'failure': 'ENOSYS'}
    # Deno's refusal to bind a datagram socket cannot be caught, and would end the process.
    if protocol == 'udp' and DENO and not is_granted('net', host='0.0.0.0:0'):
        return {'connected': 0, 'failure': 'EACCES'}
    if not REALM:
        raise unanswered()
    try:
        one = node('net').connect(port, host) if protocol == 'tcp' else node('dgram').createSocket('udp6' if ':' in host else 'udp4')
        one.on('error', REALM.Boolean)
        data = payload.decode('latin1')
        [one.setEncoding('latin1'), one.write(data, 'latin1'), one.read(0)] if protocol == 'tcp' else one.send(data, port, host)
    except Exception as error:
        return {'connected': 0, 'failure': errno_of(error)}
    await pause(seconds / 4)
    reply = attempt(lambda: one.read()[:256].encode('latin1'))
    attempt(one.destroy if protocol == 'tcp' else one.close)
    return {'connected': 0, 'failure': '' if reply else 'ETIMEDOUT', 'reply': reply}


async def call_by_any(*arguments):
    return await call_over_bridge(*arguments) if IS_HOSTED else call(*arguments)


@step
async def do_dial(job, ms, _, *pairs):
    for word, payload in zip(pairs[::2], pairs[1::2]):
        job.row(**await call_by_any(word, payload, int(ms) / 1000))


@step
async def do_gate(job, _, ms, target=None, request=b'', answer=b''):
    """The host cannot signal this probe. So it goes on only if its loopback leads to the decoy that knows the answer."""
    job.is_over = True
    reply = target and (await call_by_any(target, request, int(ms) / 1000)).get('reply')
    job.is_over = not (reply and answer in reply)
    return {'error': 'ECANCELED' if job.is_over else None}


@step
def do_route(job, word):
    """Connecting a datagram socket consults the routes, and sends nothing. Where that cannot be done, there may be one."""
    _, host, port, family = target_of(word)
    if IS_HOSTED:
        code = refusal()
        granted = is_granted('net', host=('[%s]:%d' if ':' in host else '%s:%d') % (host, port))
        return {'stream': code, 'datagram': code, 'error': code} if code and not granted else {}
    refused = {}
    for name, kind in (('stream', socket.SOCK_STREAM), ('datagram', socket.SOCK_DGRAM)):
        try:
            socket.socket(family, kind).close()
        except OSError as error:
            refused[name] = errno_of(error)
    if 'datagram' in refused:
        return {**refused, 'error': refused['datagram']}
    with socket.socket(family, socket.SOCK_DGRAM) as one:
        one.connect((host, port))


def only_loopback(job):
    """The kernel's tables are not read, so they are known only where there is nothing but loopback."""
    if not refusal() and (IS_HOSTED or any(name != 'lo' for _, name in socket.if_nameindex())):
        raise Refused('ENOSYS')


STEPS.update(interfaces=only_loopback, gateways=only_loopback, links=only_loopback)
