-- Counts an offence, and sets its lock-out. lockouts.lua describes the record.
--! include lockouts lasting_notes

local function keep_offences(offence, record)
  local declines, leaves, last_ms, until_ms = match(record, STANDING)
  local forgiven_ms = last_ms + max(tonumber(declines), tonumber(leaves)) * offence.forgive_ms
  lasting_note(offences_of(offence.player, offence.queue), record, int(max(forgiven_ms, tonumber(until_ms))))
end

-- `offence` comes from lifecycle/offences.py. Without a kind, it takes back the offence in that match.
local function offend(offence)
  local stored = get(K.notes, offences_of(offence.player, offence.queue)) or '0 0 0 0'
  if not offence.kind then
    local match_id, before = match(stored, '\t(.*)\t(.*)')
    return match_id == offence.match and keep_offences(offence, before)
  end
  -- The player's answer could not have reached a Redis that was away.
  local recovered_ms = tonumber(get(K.meta, 'recovered') or '0')
  if offence.since_ms > 0 and offence.since_ms <= recovered_ms and recovered_ms <= now_ms then return end

  local declines, leaves, last_ms, until_ms = match(stored, STANDING)
  local forgiven = floor(max(offence.at_ms - last_ms, 0) / offence.forgive_ms)
  local n = {decline = max(declines - forgiven, 0), leave = max(leaves - forgiven, 0)}
  n[offence.kind] = n[offence.kind] + 1
  local step_ms = offence.steps_ms[min(n[offence.kind], #offence.steps_ms)]
  until_ms = max(tonumber(until_ms), step_ms > 0 and offence.at_ms + step_ms or 0)
  keep_offences(offence, format('%d %d %d %d\t', n.decline, n.leave, max(offence.at_ms, tonumber(last_ms)), until_ms)
    .. offence.match .. '\t' .. match(stored, '^[^\t]*'))
  emit('player.penalized', '{"player_id":' .. quote(offence.player) .. ',"match_id":' .. quote(offence.match)
    .. (offence.queue and ',"queue":' .. quote(offence.queue) or '')
    .. format(',"offence":"%s","count":%d,"locked_until":%s}', offence.kind, n[offence.kind], until_ms > now_ms and seconds(until_ms) or 'null'))
end
