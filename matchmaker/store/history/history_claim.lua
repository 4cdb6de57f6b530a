-- Makes the caller's database the realm's history, unless the realm has one already.
--
-- ARGV[3]  the database's identity
-- Answer   the identity of the realm's history; the caller's if the realm is not attached

local known = get(K.meta, 'history_identity')
if not known and get(K.meta, 'history') then put(K.meta, 'history_identity', ARGV[3]) end
return finish(known or ARGV[3])
