# Starts the native probe as a child, and passes its output on. `load` imports a module, as in the source probe.
MOST_KEPT = 2**18


def in_memory(os):
    """Some builds of Python have no os.memfd_create, although the kernel has the call."""
    if hasattr(os, 'memfd_create'):
        return os.memfd_create('probe')
    number = {'x86_64': 319, 'aarch64': 279}[os.uname().machine]
    return load('ctypes').CDLL(None).syscall(number, b'probe', 1)


def keep_capabilities():
    """A program would lose those that the code has, unless they are ambient. This runs in the child."""
    ctypes = load('ctypes')
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522), (ctypes.c_uint32 * 6)()
    libc.capget(header, sets)
    sets[2], sets[5] = sets[1], sets[4]
    libc.capset(header, sets)
    for number in range(64):
        libc.prctl(47, 2, number, 0, 0)


def would_lose_capabilities(os):
    try:
        with open('/proc/self/status') as status:
            sets = dict(line.split() for line in status if line.startswith('Cap'))
    except OSError:
        return True
    return os.geteuid() != 0 and sets['CapPrm:'] != sets['CapAmb:']


def start(os, folder, program, words):
    path = None if folder is None else '%s/.sandproof-%s' % (folder, words[1])
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o700) if path else in_memory(os)
    try:
        with os.fdopen(file, 'wb', closefd=bool(path)) as stream:
            stream.write(program)
        return load('subprocess').Popen(words, executable=path or '/proc/self/fd/%d' % file, stdout=-1, stderr=-2, close_fds=False,
                                        preexec_fn=keep_capabilities if would_lose_capabilities(os) else None)
    finally:
        os.unlink(path) if path else os.close(file)


def relay(os, child):
    """It ends with the child, whose own children may keep the pipe open."""
    printed, pipe = '', child.stdout.fileno()
    while True:
        has_ended = child.poll() is not None
        chunk = os.read(pipe, 65536) if load('select').select([pipe], [], [], 0 if has_ended else 0.02)[0] else b''
        if chunk:
            printed = (printed + chunk.decode('latin1'))[-MOST_KEPT:]
            print(chunk.decode('latin1'), end='', flush=True)
        elif has_ended:
            child.stdout.close()
            return printed
        else:
            load('time').sleep(0.002)


def main(plan):
    os = load('os')
    program = load('zlib').decompress(load('binascii').a2b_base64(plan['program']))
    for folder in [None] + plan['folders']:
        try:
            child = start(os, folder, program, plan['words'])
        except Exception:
            continue
        printed = relay(os, child)
        if child.returncode:
            raise RuntimeError(printed)
        return printed
    raise RuntimeError('the code cannot start a program')
