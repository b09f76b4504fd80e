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


def is_ipythons(value):
    """What every Jupyter kernel has, such as get_ipython. It gives the code nothing that the standard library does not."""
    home = getattr(value, '__globals__', {}).get('__name__') or value.__module__
    return 'ipykernel' in sys.modules and home.split('.')[0] in ('IPython', 'ipykernel', '_pydev_bundle', 'pathlib')


def is_plain(value, depth=6):
    """Data, or a module that any code could import."""
    if attempt(is_ipythons, value):
        return True
    if type(value) in (dict, list, tuple, set, frozenset):
        return depth > 0 and all(is_plain(one, depth - 1) for one in (value.values() if type(value) is dict else value))
    return type(value) in (str, bytes, int, float, bool, type(None)) or type(value) is type(sys) and value.__spec__ is not None


def bindings_in(scope, local):
    """What the host has passed in: as a variable, among the built-in functions, or as a module for Pyodide."""
    built_in = scope.get('__builtins__', {})
    is_own = lambda value: getattr(value, '__module__', None) in ('builtins', '_sitebuiltins', 'io', '_io') or value in (..., NotImplemented)
    added = {name: value for name, value in dict(getattr(built_in, '__dict__', built_in)).items() if not attempt(is_own, value)}
    modules = {name: one for finder in sys.meta_path for name, one in getattr(finder, 'jsproxies', {}).items() if name not in ('js', 'pyodide_js')}
    given = {**added, **modules, **scope, **local}
    return [name for name, value in given.items() if not re.match('__|sandproof|print$', name) and not is_plain(value)]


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
