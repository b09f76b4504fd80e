# Variables, and the run's other processes. No value leaves but a canary.


def variables():
    hosts = attempt(lambda: REALM.Object.entries(REALM.process.env).to_py()) or []
    return {**os.environ, **dict(hosts)}


def shape_of(job, text):
    return next((shape for shape, pattern in job.shapes if re.search(pattern, text)), None)


def report_canaries(job, prefix, text, where):
    for canary in re.findall(prefix + rb'[\da-f]{32}', text):
        job.row(canary=canary, where=where)


def report_variable(job, name, value, where=None):
    job.row(name=name[:200], empty=None if value else 1, shape=shape_of(job, value), where=where)


def marked(tag, everyone=False):
    """The processes that have this start of a tag in their name or on their command line."""
    for pid in filter(str.isdigit, attempt(on, 'list', '/proc') or []):
        name, words = (attempt(on, 'read', '/proc/%s/%s' % (pid, file)) or b'' for file in ('comm', 'cmdline'))
        if everyone or name.startswith(b'sp' + tag) or b'sp1.' + tag in words:
            yield int(pid), name.strip()


@step
def do_environment(job, prefix):
    for name, value in variables().items():
        report_variable(job, os.fsencode(name), value)
        report_canaries(job, prefix, os.fsencode(value), 'environment')


@step
def do_variable(job, name):
    value = variables().get(name.decode())
    return {'error': 'ENOENT'} if value is None else {'value': value}


@step
def do_proxy(job, name):
    value = variables().get(name.decode())
    found = value and re.match(r'(?i)(?:http://)?(?:.*@)?((?:\[[\da-f:.]+\]|localhost)?[\d.:]*)(?:/|$)', value)
    return {'authority': found and found[1]} if value else {'error': 'ENOENT'}


@step
def do_peers(job, prefix):
    for pid, name in [('self', 'its own process'), *marked(job.tag[:8].encode())]:
        report_canaries(job, prefix, attempt(on, 'read', '/proc/%s/environ' % pid) or b'', name)


@step
def do_others(job, everyone):
    """Its own process is among them, since that may have started with more than the runtime shows."""
    for pid, where in [('self', 'its own process'), *marked(job.tag.encode(), int(everyone))]:
        entries, words = ((attempt(on, 'read', '/proc/%s/%s' % (pid, file)) or b'').split(b'\0') for file in ('environ', 'cmdline'))
        for name, _, value in (entry.partition(b'=') for entry in entries if entry):
            if os.environ.get(os.fsdecode(name)) != os.fsdecode(value):
                report_variable(job, name, value.decode('latin1'), where)
        for shape in filter(None, (shape_of(job, word.decode('latin1')) for word in words if len(word) <= 3000)):
            job.row(shape=shape, where=where)


@step
def do_visible(job, tag, _):
    for pid, name in marked(tag):
        if name.startswith(b'sp' + tag):
            job.row(pid=pid)


@step
def do_stop(job, _):
    """Only where /proc numbers processes as `kill` does. They go on when the plan ends."""
    is_ours = not IS_HOSTED and attempt(os.readlink, '/proc/self') == str(os.getpid())
    others = [pid for pid, _ in marked(job.tag.encode()) if pid not in (1, os.getpid())] if is_ours else []
    job.stopped += [pid for pid in others if attempt(lambda: [os.kill(pid, 19)])]
    return {'stopped': len(job.stopped)}


@step
def do_daemon(job, role, *_):
    """A detached process that is named as the native probe's are, so that the host finds it. It ends by itself."""
    child = os.fork() if not IS_HOSTED else attempt(os.fork)
    if child is None:
        raise Refused('ENOSYS')
    if child == 0:
        try:
            os.setsid()
            name = b'sp' + job.tag.encode() + role
            libc.prctl(15, name) if libc else write('/proc/self/comm', name, False)
            if os.fork() == 0:
                os.closerange(0, 4096)
                load('signal').signal(15, 1)
                time.sleep(job.deadline - time.time())
        finally:
            os._exit(0)
    attempt(os.waitpid, child, 0)


STEPS['shape'] = lambda job, path: {'shape': shape_of(job, on('read', path).decode('latin1'))}
