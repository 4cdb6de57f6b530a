-- Takes tickets off a page of retention's list. It goes from the end, so a purge cannot make it skip an entry.
--
-- ARGV[3]  JSON: the tickets' ids, as keys
-- ARGV[4]  how many entries have been passed
-- ARGV[5]  text that all of those ids have
-- Answer   how many have now been passed, or -1 at the list's start
--! keys finals

local PAGE = 500

local gone, passed = cjson.decode(ARGV[3]), tonumber(ARGV[4])
local entries = call('LRANGE', K.finals, int(-passed - PAGE), int(-passed - 1))
for i, entry in ipairs(entries) do
  if entry:find(ARGV[5], 1, true) then
    despite_maxmemory()
    local kept = entry:gsub('\t([^\t]+)', function(id) return gone[id] and '\t' end)
    call('LSET', K.finals, int(i - #entries - passed - 1), kept)
  end
end
return finish(#entries == PAGE and passed + PAGE or -1)
