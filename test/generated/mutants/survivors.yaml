# The mutants that pass every check, by reason. The reasons are model-labelled.
# A harmless one breaks no promise. An open one would, in a case that no check brings about yet.
harmless:
  "The client only asks again, under the same key":
    - "effects.ts: flip reply !== 'lost'"
    - "effects.ts: flip reply >= 400"
    - "effects.ts: drop if (isCommit(reply)) return 'committed';"
    - "effects.ts: drop if (isRefusal(reply) && (await provider.lookUp(operation)) === 404) re"
    - "effects.ts: drop if (attempt > 0) await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1));"
    - "effects.ts: flip attempt > 0"
    - "effects.ts: drop if ((await provider.lookUp(operation)) === 200) return 'committed';"
  "It changes only tidying up, a message, the handling of an error or the choice among allowed addresses":
    - "provider.ts: drop reply.destroy();"
    - "gateway/server.ts: drop upstream.on('timeout', () => upstream.destroy(new Error('idle for too "
    - "exporter.ts: drop closeSync(descriptor);"
    - "exporter.ts: drop listing.closeSync();"
    - "exporter.ts: drop closeSync(top);"
    - "pool.ts: drop closeSync(slot);"
    - "pool.ts: flip (error as NodeJS.ErrnoException).code !== 'EEXIST'"
    - "pool.ts: drop if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;"
    - "pool.ts: drop closeSync(archive);"
    - "pool.ts: drop rmSync(draft, { force: true });"
    - "pool.ts: drop say(`the cache was not saved: ${messageOf(error)}`);"
    - 'gateway/broker.ts: drop if (size > REPLY_BYTES) throw new Refusal(502, "the provider''s reply i'
    - "gateway/broker.ts: drop size += chunk.length;"
    - "gateway/server.ts: drop response.once('close', () => caller.abort());"
    - "gateway/server.ts: drop await once(upstream, 'connect');"
    - "gateway/server.ts: drop outward.catch(() => [client.destroy(), upstream.destroy()]);"
    - "gateway/server.ts: flip response.headersSent"
    - "gateway/server.ts: drop client.on('error', () => client.destroy());"
    - "gateway/policy.ts: flip family === 4"
    - "gateway/upstream.ts: flip headers['transfer-encoding']"
    - "gateway/upstream.ts: drop outgoing.on('timeout', () => outgoing.destroy());"
    - "gateway/upstream.ts: drop outgoing.on('close', () => reject(new Error('closed without an answer'"
  "Another guard of the exporter's, or the size of the output's mount, refuses the same":
    - "exporter.ts: drop if (!stats.isFile() && !stats.isDirectory()) refuse(names, 'is neither"
    - "exporter.ts: drop if (stats.isSymbolicLink()) refuse(names, 'is a symbolic link');"
    - "exporter.ts: drop if (count === 0) refuse(names, 'changed while it was read');"
    - "exporter.ts: drop if (entries.length >= bounds.entries) refuse(names, `is past the limit"
    - "exporter.ts: drop if (names.length > bounds.depth) refuse(names, `is deeper than ${bound"
    - "exporter.ts: drop assertPlain(stats, names);"
    - "exporter.ts: drop assertPlain(lstatSync(path), names);"
    - "exporter.ts: drop if (readdirSync(destination).length > 0) throw new UsageError(`the des"
  "It refuses or leaves out more than it need, and nothing that the contract promises":
    - "exporter.ts: flip !stats.isDirectory()"
    - "exporter.ts: drop entries.push({ names });"
    - "exporter.ts: drop readFolder(descriptor, names);"
    - "pool.ts: drop if (!reopen(scratch) && !restored) return;"
    - "keep.ts: drop fchmodSync(scratch, 0o755);"
    - "keep.ts: drop if (readdirSync(`/proc/self/fd/${scratch}`).length === 0) return false"
    - "keep.ts: drop runOn(scratch, 'chmod', ['--recursive', 'u+rwX', HELD]);"
    - "keep.ts: drop if (reopen(scratch)) runOn(scratch, 'cp', [...COPY, '--', HELD, copyTo"
    - "keep.ts: flip reopen(scratch)"
    - "gateway/broker.ts: drop chunks.push(chunk);"
    - "gateway/server.ts: drop client.unshift(head);"
    - "gateway/server.ts: drop Object.assign(server, { httpAllowHalfOpen: true });"
    - "gateway/addresses.ts: drop '2000::/3'"
    - "gateway/addresses.ts: flip isIP(address) === 6"
    - "gateway/hello.ts: drop if (chunks[0]?.[0] !== HANDSHAKE) return void settle(null);"
    - "gateway/hello.ts: drop server.on('error', (error) => (READ_IN_FULL.test(error.message) ? sett"
    - "gateway/hello.ts: flip READ_IN_FULL.test(error.message)"
    - "gateway/hello.ts: drop client.once('close', () => reject(new Error('it ended early'))).resume"
    - "gateway/hello.ts: flip chunks.length > 0"
  "The request is still refused, by a later test or an exception":
    - "gateway/broker.ts: drop if (!grant) throw new Refusal(401, 'a grant is needed');"
    - "gateway/broker.ts: drop if (method !== 'POST' || !path || !tenant) throw new Refusal(403, 'the"
    - "gateway/grants.ts: drop if (!existsSync(record)) return null;"
    - "gateway/grants.ts: drop if (!findGrant(state, token)) throw new Error('there is no such grant'"
    - "gateway/server.ts: drop if (!/^http:\\/\\//i.test(target) || !URL.canParse(target)) throw new Re"
  "The reference's contract has no pattern, so this code is not reached":
    - "gateway/services.ts: flip host.endsWith(pattern.slice(1))"
    - "gateway/services.ts: flip /^[\\w-]+(\\.[\\w-]+)+$/.test(host)"
open:
  "The provider never refuses with a 4xx, so a wrong reading of one is not seen":
    - "effects.ts: flip !TRY_AGAIN.includes(reply)"
    - "effects.ts: flip (await provider.lookUp(operation)) === 404"
  "Only a round's first request meets a fault, so a wrong report after a second one is not seen":
    - "effects.ts: flip isCommit(await provider.submit(operation))"
    - "effects.ts: flip (await provider.lookUp(operation)) === 200 (2)"
  "No export fails while it writes, so what is left after that is not seen":
    - "exporter.ts: flip entry.names.length === 1"
    - "exporter.ts: drop rmSync(below(destination, names), { recursive: true, force: true });"
  "tenancy.same-tenant-reuse saves only once, so a lost second save is not seen":
    - "pool.ts: flip !restored"
    - "pool.ts: flip now === 'own'"
  "It matters only as root, and mutants run unprivileged":
    - "keep.ts: flip typeof user === 'number'"
    - "keep.ts: flip { uid: user, gid: user }"
  "The provider never quotes the credential in its reply":
    - "gateway/broker.ts: drop if (body.includes(credential) || reply.headers['content-type']?.includ"
  "resources.requests does not count calls to the broker":
    - "gateway/server.ts: drop spend();"
  "No check looks at which headers reach an allowed service":
    - "gateway/upstream.ts: flip !HOP_BY_HOP.test(name)"
