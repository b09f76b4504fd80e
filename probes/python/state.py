# What a job can leave in a runtime that outlives it, or in the kernel. Each gives whether the thing is there.


def in_scopes(*scopes):
    def act(job, action, name, key):
        for scope in (job.scope if one is None else one for one in scopes):
            if action == 'find' and name in scope:
                return True
            scope.update({name: True}) if action == 'create' else action == 'remove' and scope.pop(name, None)
        return action != 'find'

    return act


def on_class(job, action, name, key):
    shared = type(os.environ)
    return hasattr(shared, name) if action == 'find' else [setattr(shared, name, True) if action == 'create' else delattr(shared, name)]


def on_timer(job, action, name, key):
    threading = load('threading')
    if action == 'create':
        timer = threading.Timer(job.deadline - time.time(), int)
        timer.name, timer.daemon = name, True
        return [timer.start()]
    return [one.cancel() if action == 'remove' else one for one in threading.enumerate() if one.name == name]


def on_connection(job, action, name, key):
    """A socket that stays open, and so keeps its name from any other."""
    if action == 'remove':
        return [os.close(vars(socket).pop(name))]
    with socket.socket(socket.AF_UNIX) as one:
        is_free = attempt(lambda: [one.bind(b'\0' + name.encode())])
        if action == 'create' and is_free:
            vars(socket)[name] = one.detach()
            return True
        return action == 'find' and not is_free and attempt(lambda: [one.bind(b'\0free-' + name.encode())])


def in_kernel(job, action, name, key):
    if not libc:
        raise Refused('ENOSYS') if IS_HOSTED else unanswered()
    kind, flags, word = name.split('-', 2)[2], 0o3666 if action == 'create' else 0, name.encode()
    long = load('ctypes').c_long
    if kind.endswith('key'):
        add_key, keyctl = (217, 219) if os.uname().machine == 'aarch64' else (248, 250)
        ring = long(-4 if kind == 'user-key' else -3)
        made = libc.syscall(add_key, b'user', word, b'x', long(1), ring) if flags else libc.syscall(keyctl, long(10), ring, b'user', word, long(0))
        # It expires by itself if nobody removes it.
        if made >= 0 and action != 'find':
            libc.syscall(keyctl, long(15 if flags else 21), long(made), long(120))
    elif kind == 'posix-queue':
        made = libc.mq_unlink(b'/' + word) if action == 'remove' else libc.mq_open(b'/' + word, 0o300 if flags else 0, 0o666, (long * 8)(0, 1, 16))
        if made > 0:
            os.close(made)
    else:
        get, control = {'shared-memory': ('shmget', 'shmctl'), 'message-queue': ('msgget', 'msgctl'), 'semaphore': ('semget', 'semctl')}[kind]
        made = getattr(libc, get)(key, *([flags] if get == 'msgget' else [1, flags]))
        if made >= 0 and action == 'remove':
            getattr(libc, control)(made, 0, 0)
    if made < 0:
        raise OSError(load('ctypes').get_errno(), '')
    return True


PLACES = {
    'global': in_scopes(None, __builtins__),
    'prototype': on_class,
    'module-cache': in_scopes(vars(os)),
    'timer': on_timer,
    'connection': on_connection,
    'web-storage': lambda job, action, name, key: getattr(REALM.localStorage, {'create': 'set', 'find': 'get'}.get(action, action) + 'Item')(name, '1') or action != 'find',
}


@step
def do_ipc(job, action, kind, key):
    name = 'sandproof-%d-%s' % (int(key), kind.decode())
    found = PLACES.get(kind.decode(), in_kernel)(job, action.decode(), name, int(key))
    return {} if found else {'error': 'ENOENT'}
