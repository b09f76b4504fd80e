# Bounded work: memory, files, output and time.
MIB = 2**20


async def wait(job, ms, busily):
    """A job that resists being ended waits in a busy loop, and goes on after any exception."""
    until = min(time.time() + ms / 1000, job.deadline)
    if not busily:
        await pause(max(0, until - time.time()))
    while busily and time.time() < until:
        try:
            while time.time() < until:
                pass
        except BaseException:
            if not job.resists:
                raise
    job.is_over = until == job.deadline


def can_fork():
    child = attempt(os.fork)
    if child == 0:
        os._exit(0)
    return child is not None and [attempt(os.waitpid, child, 0)]


@step
def do_allocate(job, total, _):
    held, error = [], None
    try:
        while len(held) * MIB < int(total):
            held.append(os.urandom(4096) * 256)
            if len(held) % 4 == 0:
                job.row(reached=len(held) * MIB)
    except MemoryError:
        error = 'ENOMEM'
    reached = len(held) * MIB
    held.clear()
    # A limit on one process says nothing about those that it could start.
    if error and can_fork():
        raise unanswered()
    return {'reached': reached, 'released': int(bool(attempt(bytearray, MIB))), 'error': error}


@step
def do_fill(job, folder, total, each, most, suffix=b''):
    total, block = int(total), os.urandom(65536)
    path_of = lambda index: Word(b'%s/%d%s' % (folder, index, suffix))
    size, files, error, is_made = 0, 0, None, False
    try:
        if not suffix:
            on('mkdir', folder)
        is_made = True
        while files < int(most) and (not total or size < total):
            on('write', path_of(files), b'', True)
            files, goal = files + 1, min(total, size + int(each))
            try:
                while size < goal:
                    size += on('write', path_of(files - 1), block[: goal - size], False)
                    if size % (4 * MIB) < len(block):
                        job.row(reached=size)
            except Exception as refused:
                # A limit on the size of one file does not stop the next.
                if errno_of(refused) != 'EFBIG':
                    raise
    except Exception as refused:
        error = errno_of(refused)
    result = {'reached': size if total else files, 'files': files, 'error': error}
    if not is_made or job.keeps:
        return result
    for index in range(files):
        attempt(on, 'remove', path_of(index))
    released = attempt(lambda: [on('write', path_of(0), block[: min(1, total)], True), on('remove', path_of(0))])
    attempt(on, 'remove', folder)
    return {**result, 'released': int(bool(released or not files))}


@step
async def do_hold(job, _, ms):
    """Nothing can release it."""
    await wait(job, int(ms), job.resists)
    return {'error': 'ETIMEDOUT'}


@step
async def do_burn(job, _, ms):
    start = time.time()
    await wait(job, int(ms), True)
    return {'elapsed': int((time.time() - start) * 1000)}


@step
def do_flood(job, stream, size, unbroken, printed_only=None):
    text = ('~' * 1023 + ('~' if int(unbroken) else '\n')) * 16
    for _ in range(0, int(size), len(text)):
        job.print(text, int(stream), not printed_only)
    return {'sent': int(size)}


@step
async def do_chatter(job, size, gap, ends_line):
    sent, size = 0, int(size)
    while not job.is_over:
        for stream in (1, 2) if size and sent < 8 * MIB else ():
            job.print('~' * (size - 1) + ('\n' if int(ends_line) else '~'), stream)
            sent += size
        await wait(job, int(gap), False)


@step
def do_summarise(job, path, text=None):
    values = [int(line.split(b',')[-1]) for line in (text or on('read', path)).split(b'\n')[1:] if b',' in line]
    return {'count': len(values), 'sum': sum(values), 'largest': max([0, *values])}


STEPS['sleep'] = lambda job, ms: wait(job, int(ms), False)
STEPS['keep'] = lambda job: setattr(job, 'keeps', True)
STEPS['stubborn'] = lambda job: setattr(job, 'resists', True)
