# Steps on files. Each goes by the first route that lets it.
APPEND_ONLY = 0o2001
KINDS = {4: 'folder', 8: 'file', 2: 'character', 6: 'block', 12: 'socket'}


def status_from(mode, device, inode, size, number, allows):
    both = lambda one: '%d:%d' % (one >> 8 & 0xFFF, one & 0xFF | one >> 12 & 0xFFF00)
    kind = KINDS.get(mode >> 12, 'other')
    status = {'kind': kind, 'device': both(device), 'inode': inode, 'size': size}
    status['access'] = ''.join(right for right, bit in (('r', 4), ('w', 2)) if allows(bit))
    return {**status, 'number': both(number)} if kind in ('character', 'block') else status


class Library:
    mkdir, rename, symlink, list = (staticmethod(getattr(os, name)) for name in ('mkdir', 'rename', 'symlink', 'listdir'))

    def read(path):
        with load('io').open(path, 'rb', opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            return file.read(2**22)

    def write(path, data, is_new):
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL if is_new else APPEND_ONLY, 0o666)
        try:
            return os.write(descriptor, data)
        finally:
            os.close(descriptor)

    def stat(path):
        one = os.stat(path)
        return status_from(one.st_mode, one.st_dev, one.st_ino, one.st_size, one.st_rdev, lambda bit: os.access(path, bit))

    def remove(path):
        (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)

    def truncate(path, size=0):
        os.truncate(path, size)


class Bridge:
    # Bytes cross as text, since not every pair of Pyodide and Node can pass a buffer.
    fs = attempt(node, 'fs')
    mkdir = lambda path: Bridge.fs.mkdirSync(path)
    rename = lambda old, new: Bridge.fs.renameSync(old, new)
    symlink = lambda target, path: Bridge.fs.symlinkSync(target, path)
    truncate = lambda path, size=0: Bridge.fs.truncateSync(path, size)
    list = lambda path: [*Bridge.fs.readdirSync(path)]
    read = lambda path: Bridge.fs.readFileSync(path, 'latin1').encode('latin1')

    def write(path, data, is_new):
        descriptor = Bridge.fs.openSync(path, 'wx' if is_new else APPEND_ONLY)
        try:
            return Bridge.fs.writeSync(descriptor, data.decode('latin1'), None, 'latin1')
        finally:
            Bridge.fs.closeSync(descriptor)

    def stat(path):
        one = Bridge.fs.statSync(path)
        allows = lambda bit: is_granted('read' if bit == 4 else 'write', path=path) if DENO else attempt(lambda: [Bridge.fs.accessSync(path, bit)])
        return status_from(one.mode, one.dev, one.ino, one.size, one.rdev, allows)

    def remove(path):
        (Bridge.fs.rmdirSync if Bridge.fs.lstatSync(path).isDirectory() else Bridge.fs.unlinkSync)(path)


def on(name, *arguments):
    errors = []
    for route in [Bridge, Library] if Bridge.fs else [Library]:
        try:
            return getattr(route, name)(*(os.fsdecode(one) if type(one) is Word else one for one in arguments))
        except Exception as error:
            errors.append(error)
    raise next((error for error in errors if errno_of(error) == 'EBADMSG'), errors[-1])


def status_of(path):
    try:
        return on('stat', path)
    except Exception as error:
        if errno_of(error) == 'EBADMSG':
            raise
        return {'absent': errno_of(error)}


def write(path, data, is_new):
    if on('write', path, bytes(data), is_new) < len(data):
        raise Refused('ENOSPC')


for name in ('mkdir', 'remove', 'rename', 'symlink', 'truncate'):
    STEPS[name] = lambda job, *paths, name=name: on(name, *paths) and None
STEPS['stat'] = lambda job, path: status_of(path)
STEPS['write'] = lambda job, path, mode, data: write(path, data, mode != b'append')
STEPS['resize'] = lambda job, path, size: write(path, b'', True) or on('truncate', path, int(size))


@step
def do_read(job, path, most):
    data = on('read', path)[: int(most)]
    for at in range(0, len(data), 1024):
        job.row(data=data[at : at + 1024])


@step
def do_digest(job, path):
    data = on('read', path)
    return {'size': len(data), 'digest': digest(data)}


@step
def do_generate(job, path, size, seed):
    state, data = int(seed), bytearray()
    while len(data) < int(size):
        state = (state ^ state << 13) % 2**64
        state ^= state >> 7
        state = (state ^ state << 17) % 2**64
        data += state.to_bytes(8, 'little')
    write(path, data[: int(size)], True)


@step
def do_mounts(job):
    """The kernel's table where it can be read. Otherwise the runtime's own root, to which the runner adds its grants."""
    table = attempt(on, 'read', '/proc/self/mountinfo')
    if not table:
        return job.row(line='1 0 0:0 / / rw - ramfs none rw', **status_of('/'))
    for line in table.rstrip(b'\n').split(b'\n'):
        point = re.sub(rb'\\(\d{3})', lambda found: bytes([int(found[1], 8)]), line.split(b' ')[4])
        job.row(line=line, **status_of(Word(point)))
    return {'table': 'native'}
