-- A stream's entries cannot be edited. So this copies a page of the audit trail, with some entries replaced
-- and every id kept, and puts the copy in the trail's place when it has caught up.
--
-- ARGV[3]  JSON: token, after (the last id copied), page (its size), entries (id to new text),
--          rewritten (the `audit_rewritten` of `meta` when the entries were read)
-- Answer   the last id copied; `done`; or `stale` if another copy took the trail's place first
--! keys audit

local ABANDONED_AFTER_MS = '600000'

local o = cjson.decode(ARGV[3])
local copy, rewritten = key('audit_copy:' .. o.token), get(K.meta, 'audit_rewritten') or ''
if rewritten == o.token then return finish('done') end
if rewritten ~= o.rewritten then
  call('UNLINK', copy)
  return finish('stale')
end
local last = call('XREVRANGE', copy, '+', '-', 'COUNT', '1')[1]
last = last and last[1] or '0'
if last ~= o.after then return finish(last) end

local function refused(...)
  local reply = redis.pcall(...)
  return type(reply) == 'table' and reply.err
end

-- For a user who may not rename keys. It takes as long as the trail is.
local function move_back()
  local after = '0'
  repeat
    local page = call('XRANGE', copy, '(' .. after, '+', 'COUNT', int(o.page))
    for _, entry in ipairs(page) do after = call('XADD', K.audit, entry[1], unpack(entry[2])) end
  until not page[1]
  call('UNLINK', copy)
end

local entries = call('XRANGE', K.audit, '(' .. last, '+', 'COUNT', int(o.page))
for _, entry in ipairs(entries) do call('XADD', copy, entry[1], 'data', o.entries[entry[1]] or entry[2][2]) end
if #entries == o.page then
  call('PEXPIRE', copy, ABANDONED_AFTER_MS)
  return finish(entries[#entries][1])
end
if call('EXISTS', copy) == 1 then
  -- Asked first, since a refusal in mid-script would leave no trail.
  local may_rename = not refused('RENAME', copy, copy) and not refused('PERSIST', copy)
  call('UNLINK', K.audit)
  if may_rename then call('RENAME', copy, K.audit) else move_back() end
end
put(K.meta, 'audit_rewritten', o.token)
return finish('done')
