-- Applies one change that Python worked out from a snapshot (store/matches/amending.py), whole or not at all.
--! include outcomes matches playing lasting_notes lease offences audit ratings recent
--! keys ended_matches unarchived openings

local NONE = {}

local function revision(id) return match(get(K.matches, id) or '', '^[^\n]*') end

-- A word for why the change cannot be applied, or nil. `done` is a repeat after a lost reply.
local function obstacle(change)
  for _, r in ipairs(change.matches) do
    local current = revision(r.id)
    if current ~= r.was then return current == change.revision and 'done' or 'stale' end
  end
  for _, row in ipairs(change.ratings or NONE) do
    local board = key('board:' .. row.board)
    if missing or (get(board, row.player) or '') ~= row.was then return 'stale' end
  end
  for _, id in ipairs(change.seat and change.seat.players or NONE) do
    local holder = held_by(id)
    if holder then return 'already_queued\t' .. id .. '\t' .. holder end
    local match_id = change.seat.exclusive and live_match(id, change.seat.exclusive)
    if match_id then return 'playing\t' .. id .. '\t' .. match_id end
  end
end

-- A ticket's pause doubles with each requeue, up to this many times the first.
local MOST_PAUSES = 15

-- `explain` says why the last few matches fell through, for a quarter of an hour.
local SETBACKS_KEPT, SETBACKS_LAPSE_MS = 10, 900000

local function remember_setback(t, cause)
  local name = 'requeued\t' .. t.id
  local causes = split(t.requeues ~= '' and get(K.notes, name) or '', '%S+')
  causes[#causes + 1] = cause
  note(name, concat(causes, ' ', max(#causes - SETBACKS_KEPT + 1, 1)), int(now_ms + SETBACKS_LAPSE_MS))
end

local function requeue(t, pause_ms, cause)
  -- A reason on a held ticket is a cancel that came too late to stop the match.
  if t.reason ~= '' then return close(t, 'cancelled', t.reason, now_text) end
  local fell_in = place(t.pool).queue
  stand_in(filings(t)[1])
  t.status, t.match, t.ended, t.terms = 'waiting', '', '', ''
  if overdue(t) then return expire(t) end
  remember_setback(t, cause)
  local earlier = tonumber(t.requeues) or 0
  t.requeues, t.not_before = int(earlier + 1), pause_ms and int(now_ms + pause_ms * min(2 ^ earlier, MOST_PAUSES)) or ''
  count(fell_in .. ' requeued', 1)
  for _, f in ipairs(filings(t)) do mark(f.pool, tonumber(t.not_before) or now_ms) end
  announce(t)
  save(t)
end

local function move_tickets(move)
  load_tickets(move.ids)
  local group = {}
  for _, id in ipairs(move.ids) do
    local t = tickets[id]
    if t and HELD[t.status] and t.match == move.match then group[#group + 1] = t end
  end
  if move.to == 'matched' then
    for _, t in ipairs(group) do t.arriving = t.ended == t.created end
    return group[1] and start(group, move.detail)
  end
  for _, t in ipairs(group) do
    if move.to == 'waiting' then
      local pause_ms, cause = match(move.detail, '^(%d*) (.+)$')
      requeue(t, tonumber(pause_ms), cause)
    elseif move.to == 'cancelled' then
      close(t, 'cancelled', move.detail, now_text)
    else
      t.status = move.to
      save(t)
    end
  end
end

local function apply_change(change)
  begin_step(change.ratings and 'result' or 'match', change.revision)
  for _, r in ipairs(change.matches) do
    if r.record then
      put(K.matches, r.id, change.revision .. '\n' .. r.record)
      score(K.match_deadlines, r.id, r.due or false)
      score(K.placements, r.id, r.place or false)
      if r.ended then
        score(K.ended_matches, r.id, r.ended)
        if has_history() then
          -- It goes with its entry, so it is due by itself only if that has not worked.
          score(K.unarchived, r.id, lease_end())
          journal('matches', r.id, false, 'ended')
        end
      end
      if r.pool then score(K.openings, r.pool .. '\t' .. r.id, r.open and '0' or false) end
      if r.former_pool then score(K.openings, r.former_pool .. '\t' .. r.id, false) end
      if r.open then mark(r.pool, now_ms) end
      -- Earlier than the strangers, so that a friend is first to be offered a seat.
      if r.joiners and call('SISMEMBER', K.pools, r.joiners) == 1 then mark(r.joiners, now_ms - 1) end
    end
  end
  for _, event in ipairs(change.events or NONE) do emit(event[1], event[2]) end
  for _, move in ipairs(change.tickets or NONE) do move_tickets(move) end
  for _, row in ipairs(change.ratings or NONE) do
    if row.row then store_rating(board_keys(row.board), row.player, row.row, row.was) end
  end
  for _, id in ipairs(change.seat and change.seat.players or NONE) do
    local p = move_on(id)
    keep_live_matches(p, change.seat.match)
    save_player(id, p)
  end
  for _, n in ipairs(change.notes or NONE) do lasting_note(n[1], n[2], n[3]) end
  for _, offence in ipairs(change.offences or NONE) do offend(offence) end
  for _, outcome in ipairs(change.outcomes or NONE) do record_outcome(unpack(outcome)) end
  for _, played in ipairs(change.recent or NONE) do remember(played) end
  for _, field in ipairs(change.counts or NONE) do count(field, 1) end
  if change.audit then audit(change.audit) end
end
