-- Reads players' lock-outs. A record is `declines leaves last_ms locked_until_ms`; then, after tabs,
-- the match of the last offence and those four numbers as they were before it.
--! include notes

local STANDING = '^(%d+) (%d+) (%d+) (%d+)'

-- `queue` has penalties of its own. Without one, they are the realm's.
local function offences_of(id, queue) return 'offences\t' .. (queue and queue ~= '' and queue .. '\t' or '') .. id end

local function locked_for_ms(id, queue)
  local _, _, _, until_ms = match(get(K.notes, offences_of(id, queue)) or '', STANDING)
  return (until_ms or 0) - now_ms
end
