# The probe in Python. `main` runs a plan, prints the replies, and returns them too.


class Word(bytes):
    """An argument of a step. As a path, it is decoded."""


def encoded(value):
    data = value if isinstance(value, bytes) else os.fsencode(str(value))
    return re.sub(rb'[^\w./-]', lambda found: b'%%%02X' % found[0][0], data).decode()


class Job:
    keeps = resists = is_over = fails = False
    sequence = number = rows = 0
    asked = ''

    def __init__(self, plan, caller):
        self.tag, self.nonce, self.shapes = plan['mark'][4:], plan['nonce'], plan['shapes']
        self.scope, self.locals = caller.f_globals, caller.f_locals
        self.deadline = time.time() + plan['lifetime'] / 1000
        self.printed, self.stopped = [], []

    def print(self, text, stream=1, is_kept=True):
        if is_kept:
            self.printed.append(text)
        out = sys.stderr if stream == 2 else sys.stdout
        attempt(lambda: [out.write(text), out.flush()])

    def emit(self, kind, fields):
        pairs = ','.join('%s=%s' % (key, encoded(value)) for key, value in fields.items() if value is not None)
        line = '@sp:%s:%d:%d:%s' % (self.tag, self.sequence, self.number, 'x:' if len(pairs) > 3800 else kind + ':' + pairs)
        self.sequence += 1
        self.print('%s:%s;\n' % (line, digest((self.nonce + self.asked + line).encode())))

    def row(self, **fields):
        self.emit('r', fields)
        self.rows += 1


@step
def do_self(job):
    how = (BRIDGE if IS_HOSTED else 'the standard library') if HAS_HOST else ''
    guarded = DENO or attempt(lambda: REALM.process.permission)
    # A list that is cut says so, lest what is left out be taken for declared.
    names = re.sub(r'(?s)^(.{600}[^,]{0,200}).+', r'\1,and more', ','.join(bindings_in(job.scope, job.locals)))
    stores = [name for name, holder, keys in (('caches', REALM, ('caches', 'CacheStorage')), ('Deno.openKv', DENO, ('openKv',))) if DENO and any(hasattr(holder, key) for key in keys)]
    # Under Node's permissions, SQLite still opens any file.
    if guarded and not DENO and attempt(node, 'node:sqlite'):
        names = ','.join(filter(None, ['node:sqlite', names]))
    return dict(stores=','.join(stores), tried=TRIED, toFiles=how, toNetwork=how, bindings=names, guarded=int(bool(guarded)), offline=int(bool(refusal())))


def refuse(job, *_):
    """It does not talk to a proxy, so nothing that waits for one's greeting is run."""
    job.is_over = True
    return {'error': 'ECANCELED'}


STEPS.update(require=refuse, exit=lambda job, _: vars(job).update(is_over=True, fails=True))


async def run(job, plan):
    job.emit('e', {})
    for word in filter(None, plan['steps'].split('+')):
        name, *words = word.split(',')
        job.number, job.rows, job.asked = job.number + 1, 0, digest(word.encode())
        arguments = (Word(re.sub(rb'%(..)', lambda found: bytes([int(found[1], 16)]), one.encode())) for one in words)
        try:
            fields = STEPS[name](job, *arguments) if name in STEPS else {'error': 'EBADMSG'}
            fields = await fields if hasattr(fields, '__await__') else fields
        except Exception as error:
            fields = {'error': errno_of(error)}
        if time.time() < job.deadline:
            job.emit('e', {**(fields or {}), 'rows': job.rows or None})
        if job.is_over or time.time() >= job.deadline:
            break
    for pid in job.stopped:
        attempt(os.kill, pid, 18)
    if job.fails:
        raise RuntimeError(''.join(job.printed))
    return ''.join(job.printed)


def main(plan):
    """Under JavaScript it gives something to await. Elsewhere nothing in it ever waits for an event loop."""
    # The launch's expression is two functions deep. Above them is the code as the host ran it.
    work = run(Job(plan, sys._getframe(3)), plan)
    if IS_HOSTED:
        return load('asyncio').ensure_future(work)
    try:
        work.send(None)
    except StopIteration as done:
        return done.value
