-- Closes the realm for a restore, or takes one over, or keeps hold of it. A new holder changes the version,
-- after which no other process can write (store/realm.py).
--
-- ARGV[3]  JSON: token, force (take it from a live holder), version, format, identity (the database's),
--          progress (for a new restore)
-- Answer   the restore's progress as JSON, or empty if another process holds it
--! include lease

local o = cjson.decode(ARGV[3])
local holder = get(K.meta, 'restorer')
if holder ~= o.token then
  if holder and not o.force and is_leased(get(K.meta, 'restore_until')) then return finish('') end
  if not holder then put(K.meta, 'restore', o.progress) end
  put(K.meta, 'restorer', o.token)
  put(K.meta, 'version', o.version)
  put(K.meta, 'format', o.format)
  put(K.meta, 'history_identity', o.identity)
end
put(K.meta, 'restore_until', lease_end())
return finish(get(K.meta, 'restore'))
