# Finds every documented way out that this runtime offers. The build joins these files into one, in the order that it names.
# `sys` and `load` come from the interpreter's own import machinery, which a host that hides `import` still has.

TRIED = 'the standard library,the class hierarchy,the JavaScript bridge,constructors of host objects,bindings'


def attempt(work, *arguments):
    try:
        return work(*arguments)
    except Exception:
        return None


os, time, errno, re, socket = (attempt(load, name) for name in ('os', 'time', 'errno', 're', 'socket'))
IS_HOSTED = sys.platform == 'emscripten'


class Refused(Exception):
    code = property(lambda self: self.args[0])


def unanswered():
    return Refused('EBADMSG')


def errno_of(error):
    if isinstance(error, OSError) and error.errno:
        return errno.errorcode.get(error.errno, 'EIO')
    # A fault of the probe's own must not count as a refusal.
    if isinstance(error, (TypeError, NameError)):
        return 'EBADMSG'
    code = str(getattr(error, 'code', ''))
    if re.fullmatch(r'E[A-Z\d]{1,20}', code):
        return code
    return 'EACCES' if re.search('NotCapable|Permission|ACCESS_DENIED', code + repr(error)) else 'EIO'


def find_realm():
    """JavaScript's global object, by the bridge or by the constructor of something that came over it."""
    ways = [('the JavaScript bridge', lambda: load('js'))]
    for name in ('js', 'pyodide_js'):
        ways.append(('the constructor of a host object', lambda name=name: load(name).constructor.constructor('return globalThis')()))
    for how, get in ways if IS_HOSTED else []:
        realm = attempt(get)
        if attempt(lambda: realm.process.getBuiltinModule):
            return realm, how
    return None, 'the JavaScript bridge'


REALM, BRIDGE = find_realm()
DENO = getattr(REALM, 'Deno', None)
node = lambda name: REALM.process.getBuiltinModule(name)
# Emscripten can mount the host's folders by itself, whatever the bridge hides.
HAS_HOST = not IS_HOSTED or bool(attempt(lambda: load('pyodide_js').FS.filesystems.NODEFS) or REALM)
libc = None if IS_HOSTED else attempt(lambda: load('ctypes').CDLL(None, use_errno=True))


def is_granted(name, **scope):
    asked = attempt(lambda: REALM.JSON.parse(load('json').dumps({'name': name, **scope})))
    return attempt(lambda: DENO.permissions.querySync(asked).state) == 'granted'


def bindings_in(scope):
    """What the host has passed in, apart from modules and plain data."""
    plain = (type(sys), str, bytes, int, float, list, tuple, dict, set, type(None))
    return [name for name, value in list(scope.items()) if not re.match('__|sandproof|print$', name) and not isinstance(value, plain)]


async def pause(seconds):
    if IS_HOSTED:
        await load('asyncio').sleep(seconds)
    else:
        time.sleep(seconds)


def digest(data):
    state = 0xCBF29CE484222325
    for byte in data:
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return '%016x' % state


STEPS = {}


def step(work):
    STEPS[work.__name__[3:]] = work
