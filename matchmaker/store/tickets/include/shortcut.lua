-- join.lua's shortcut for plain duel tickets: solo, with a rating, and choosy about nothing.
--
-- Redis builds a script's functions anew on every call, and for the full join that takes longer than the
-- join itself. So this runs first, as straight-line code. It stops before the first ticket that it cannot
-- settle, or under back-pressure, and if that is the very first, the full join takes over. It must write
-- exactly what the full join would: tests/store/test_shortcut.py compares the two, byte for byte.
--! include constants

if ARGV[6] ~= '' then
  -- Arrays are cheaper than tables with names. These index a waiting ticket, and a band's recent waits.
  local ID, PLAYER, RATING, SEAT, FIXED, CREATED, REQUEUES, MEMBER, DEADLINE = 1, 2, 3, 4, 5, 6, 7, 8, 9
  local NOTE, COUNT, MEAN_MS, LEARNED, UNTIL = 1, 2, 3, 4, 5
  local pool_key, arrivals_key = KEYS[FIXED_KEYS + 1], KEYS[FIXED_KEYS + 2]
  local name, status, status_ms, ttl, beat, first_step_ms, earliest, by_oldest, widest, schedule, ending =
    match(ARGV[6], '^(%S+) (%a+) (%d+) (%d*) (%d*) (%d*) (%a*) (%a*) (%d*) (%S*) (.*)$')
  local ready, window = status == 'ready', schedule ~= '' and cjson.decode(schedule)
  earliest, by_oldest, widest = earliest ~= '', by_oldest ~= '', tonumber(widest)
  local ids, ratings, scores, names, tails, n = {}, {}, {}, {}, {}, 0
  for id, rating, player_id, tail in ARGV[4]:gmatch('([^\t]*)\t\t([^\t]*)\t[^\t]*\t1\t\t\t\t([^\t]*)\t\t([^\n]*)\n') do
    n = n + 1
    ids[n], ratings[n], scores[n], names[n], tails[n] = id, rating, tonumber(rating), player_id, tail
  end
  local known, holders = call('HMGET', K.tickets, unpack(ids)), call('HMGET', K.players, unpack(names))

  local at = format('%d.%03d', floor(now_ms / 1000), now_ms % 1000)
  local lifetime_ms = min(tonumber(ttl) or INF, tonumber(beat) or INF)
  local deadline = lifetime_ms < INF and format('%d', now_ms + lifetime_ms) or ''
  local filing = '\t' .. name .. '\t1\t\t\t' .. ttl .. '\t' .. beat .. '\t\t\t'

  -- A pool that is small beside the batch is read once and written once. `levels` has the ratings of `near`.
  local whole, near, levels = n > 1 and call('ZCARD', pool_key) <= 2 * n, nil, nil
  if whole then
    near, levels = call('ZRANGE', pool_key, '0', '-1'), {}
    for j = 1, #near do levels[j] = tonumber(match(near[j], '^%x+ 1 (%S+)')) end
  end

  local wait_sum, spread_sum, first_seq, due, revision, waited = 0, 0, nil, nil, nil, nil
  -- This batch's tickets that wait, by member; who has come in it; recent waits by band; statistics, where
  -- a wait's bucket is positive and a spread's negative; and by gap the favourite's odds, by -1 - gap the other's.
  local fresh, seen, waits, tally, odds = {}, {}, {}, {}, {}
  local answers, records, holds, finals, matches, timers, left, left_ids = {}, {}, {}, {}, {}, {}, {}, {}

  for i = 1, (ready or call('EXISTS', K.gates) == 0) and n or 0 do
    local id, player_id, hold = ids[i], names[i], ids[i]
    if known[i] or seen[id] or seen[player_id] then break end
    if holders[i] then
      local latest, match_id, ladder, earlier = match(holders[i], '^([^\t]*)\t?([^\t]*)\t?([^\t]*)\t?(.*)$')
      -- The full join deals with a player who may be in a live match.
      if ladder ~= '' or match_id ~= '' then break end
      if latest ~= '' then
        local its_status, its_match = match(call('HGET', K.tickets, latest) or '', '^(%a+)\t%d*\t%d*\t([^\t]*)')
        if its_status ~= 'matched' and its_status ~= 'cancelled' and its_status ~= 'expired' then break end
        if its_status == 'matched' and call('ZSCORE', K.match_deadlines, its_match) then break end
        earlier = earlier == '' and latest
          or latest .. '\31' .. (match(earlier, '^(' .. ('[^\31]+\31'):rep(EARLIER_TICKETS - 2) .. '[^\31]+)') or earlier)
      end
      hold = id .. '\t\t\t' .. earlier
    end

    local rating = scores[i]
    if not whole then
      near, levels = call('ZRANGEBYSCORE', pool_key, widest and format('%d', rating - widest) or '-inf',
        widest and format('%d', rating + widest) or '+inf', 'LIMIT', '0', format('%d', WHOLE_WINDOW_ROWS)), {}
      for j = 1, #near do levels[j] = tonumber(match(near[j], '^%x+ 1 (%S+)')) end
    end
    -- The window is near[low] to near[high], and the newcomer's own place in it is `place`.
    local place, beyond = 1, #near + 1
    while place < beyond do
      local middle = floor((place + beyond) / 2)
      if levels[middle] <= rating then place = middle + 1 else beyond = middle end
    end
    local low, high = place, place - 1
    while low > 1 and rating - levels[low - 1] <= (widest or INF) do low = low - 1 end
    while levels[high + 1] and levels[high + 1] - rating <= (widest or INF) do high = high + 1 end

    -- The closest partner whose own wait has widened the window enough.
    local unsure, too_new, partner, partner_gap, pace_ms, best = high - low + 1 >= WHOLE_WINDOW_ROWS, nil, nil, nil, 0, nil
    for _ = low, unsure and 0 or high do
      local best_gap = INF
      for j = low, high do
        local gap = too_new and too_new[j] or levels[j] < rating and rating - levels[j] or levels[j] - rating
        if gap < best_gap or gap == best_gap and gap < INF and earliest and near[j] < near[best] then best, best_gap = j, gap end
      end
      local member = near[best]
      local other = fresh[member]
      if not other then
        local other_id = match(member, '^%S+ %S+ %S+ (.*)$')
        local until_text, requeues, fixed, created, its_rating, its_player, seat = match(
          call('HGET', K.tickets, other_id) or '',
          '^waiting\t(%d*)\t\t\t\t\t(%d*)\t\t\t(%x+\t(%d+)\t([^\t]*)\t[^\t]*\t1\t\t\t%d*\t%d*\t\t\t([^\t]*)\t\t([^\t]*).*)')
        unsure = not fixed or until_text ~= '' and tonumber(until_text) <= now_ms
        other = not unsure and {other_id, its_player, its_rating, seat, fixed, tonumber(created), requeues, member, until_text}
      end
      if unsure then break end
      pace_ms = by_oldest and max(0, now_ms - other[CREATED]) or 0
      local step = window and #window - 1
      while step and step > 1 and window[step] > pace_ms do step = step - 2 end
      if not step or window[step + 1] < 0 or best_gap <= window[step + 1] then
        partner, partner_gap = other, best_gap
        break
      end
      too_new = too_new or {}
      too_new[best] = INF
    end
    if unsure then break end
    local band = max(LOWEST_BAND, min(HIGHEST_BAND, floor((partner and levels[best] or rating) / BAND_POINTS)))
    local w = waits[band]
    if not w then
      local note = format('wait\t%s\t1\t\t%d', name, band)
      local count, mean_ms, until_ms = match(call('HGET', K.notes, note) or '0 0 0', '^(%d+) (%d+) (%d+)$')
      w = {note, tonumber(until_ms) > now_ms and tonumber(count) or 0, tonumber(mean_ms), false, tonumber(until_ms)}
      waits[band] = w
    end
    if not (partner or w[LEARNED]) and w[COUNT] >= WAITS_NEEDED and w[UNTIL] - now_ms < WAITS_LAPSE_MS - WAITS_FRESH_MS then break end

    -- The script's first write, which Redis refuses at maxmemory.
    first_seq = first_seq or call('HINCRBY', K.meta, 'seq', format('%d', n)) - n
    local seq, seat = format('%010x', first_seq + i), tails[i] == '\t' and '' or match(tails[i], '^[^\t]*')
    local fixed = seq .. '\t' .. now_text .. '\t' .. ratings[i] .. filing .. player_id .. '\t\t' .. tails[i]
    seen[id], seen[player_id] = true, true
    holds[2 * i - 1], holds[2 * i] = player_id, hold

    if not partner then
      local member = seq .. ' 1 ' .. ratings[i] .. ' ' .. id
      call('XADD', K.events, '*', 'v', '1', 'type', 'ticket.waiting', 'at', at, 'data',
        '{"id":' .. quote(id) .. ',"queue":"' .. name .. '","player_ids":[' .. quote(player_id) .. ']}')
      if whole then
        table.insert(near, place, member)
        table.insert(levels, place, rating)
      else
        call('ZADD', pool_key, ratings[i], member)
      end
      fresh[member], waited = {id, player_id, ratings[i], seat, fixed, now_ms, '', member, deadline}, true
      answers[i] = w[COUNT] < WAITS_NEEDED and 'joined\twaiting\t\t' or format('joined\twaiting\t\t%d', w[MEAN_MS])
    else
      local match_id, waited_ms = ARGV[5]:sub(16 * i - 15, 16 * i), max(0, now_ms - partner[CREATED])
      local first_player, first_id, second_player, second_id = quote(partner[PLAYER]), quote(partner[ID]), quote(player_id), quote(id)
      local blue_player, blue_id, blue_rating, blue_seat = first_player, first_id, partner[RATING], partner[SEAT]
      local orange_player, orange_id, orange_rating, orange_seat = second_player, second_id, ratings[i], seat
      if rating > levels[best] then
        blue_player, blue_id, blue_rating, blue_seat, orange_player, orange_id, orange_rating, orange_seat =
          orange_player, orange_id, orange_rating, orange_seat, blue_player, blue_id, blue_rating, blue_seat
      end
      if not odds[partner_gap] then
        local chance = floor(10000 / (1 + 10 ^ (-partner_gap / 400)) + 0.5)
        odds[-1 - partner_gap] = format('0.%04d', 10000 - chance)
        odds[partner_gap] = chance == 10000 and '1.0000' or format('0.%04d', chance)
      end
      local document = '{"id":"' .. match_id .. '","queue":"' .. name .. '","status":"' .. status .. '","player_ids":['
        .. first_player .. ',' .. second_player .. '],"ticket_ids":[' .. first_id .. ',' .. second_id .. '],"created_at":' .. at
        .. ',"teams":[{"name":"blue","players":[{"id":' .. blue_player .. ',"ticket_id":' .. blue_id .. ',"rating":'
        .. blue_rating .. blue_seat .. '}],"win_probability":' .. odds[partner_gap] .. ',"ordinal":' .. blue_rating
        .. '},{"name":"orange","players":[{"id":' .. orange_player .. ',"ticket_id":' .. orange_id .. ',"rating":'
        .. orange_rating .. orange_seat .. '}],"win_probability":' .. odds[-1 - partner_gap] .. ',"ordinal":' .. orange_rating
        .. ending
      call('XADD', K.events, '*', 'v', '1', 'type', ready and 'match.ready' or 'match.placing', 'at', at, 'data', document)
      if whole then
        table.remove(near, best)
        table.remove(levels, best)
      else
        call('ZREM', pool_key, partner[MEMBER])
      end
      if fresh[partner[MEMBER]] then
        fresh[partner[MEMBER]] = nil
      else
        left[#left + 1], left_ids[#left_ids + 1] = partner[MEMBER], partner[ID]
      end

      due, revision = due or format('%d', now_ms + status_ms), revision or match(version, '^%d*')
      local r, m = #records, #matches
      local held = '\t' .. now_text .. '\t' .. match_id .. '\t\t' .. revision .. (pace_ms == 0 and ':0\t' or format(':%d\t', pace_ms))
      records[r + 1], records[r + 2] = id, (ready and 'matched\t' or 'placing\t' .. deadline) .. held .. '\t\t\t' .. fixed
      records[r + 3] = partner[ID]
      records[r + 4] = (ready and 'matched\t' or 'placing\t' .. partner[DEADLINE]) .. held .. partner[REQUEUES] .. '\t\t\t' .. partner[FIXED]
      matches[m + 1], matches[m + 2], timers[m + 1], timers[m + 2] = match_id, '0\n\n' .. document .. '\n', due, match_id
      if ready then
        finals[#finals + 1], finals[#finals + 2] = partner[ID], id
        w[COUNT] = min(w[COUNT] + 1, WAITS_AVERAGED)
        w[MEAN_MS], w[LEARNED] = floor(w[MEAN_MS] + (waited_ms - w[MEAN_MS]) / w[COUNT] + 0.5), true
        local wait, spread = 1, 1
        while waited_ms > (WAIT_BOUNDS_MS[wait] or INF) do wait = wait + 1 end
        while partner_gap > (SPREAD_BOUNDS[spread] or INF) do spread = spread + 1 end
        tally[1] = (tally[1] or 0) + 1
        tally[wait], tally[-spread] = (tally[wait] or 0) + 1, (tally[-spread] or 0) + 1
        wait_sum, spread_sum = wait_sum + waited_ms, spread_sum + partner_gap
      else
        if m == 0 and call('ZCOUNT', K.placements, '0', now_text) == 0 then redis.pcall('PUBLISH', K.meta, 'start') end
        call('ZADD', K.placements, now_text, match_id)
      end
      answers[i] = (ready and 'joined\tmatched\t' or 'joined\tplacing\t') .. match_id .. '\t'
    end
  end

  if answers[1] then
    if next(fresh) then
      local arrived, deadlines, pooled, a = {}, {}, {}, 0
      for member, t in pairs(fresh) do
        records[#records + 1], records[#records + 2] = t[ID], 'waiting\t' .. deadline .. '\t\t\t\t\t\t\t\t' .. t[FIXED]
        arrived[a + 1], arrived[a + 2], deadlines[a + 1], deadlines[a + 2] = now_text, member, deadline, t[ID]
        if whole then pooled[a + 1], pooled[a + 2] = t[RATING], member end
        a = a + 2
      end
      if whole then call('ZADD', pool_key, unpack(pooled)) end
      call('ZADD', arrivals_key, unpack(arrived))
      if deadline ~= '' then call('ZADD', K.deadlines, unpack(deadlines)) end
    end
    call('HSET', K.tickets, unpack(records))
    call('HSET', K.players, unpack(holds))
    if matches[1] then
      call('HSET', K.matches, unpack(matches))
      call('ZADD', K.match_deadlines, unpack(timers))
    end
    if left[1] then
      if whole then call('ZREM', pool_key, unpack(left)) end
      call('ZREM', arrivals_key, unpack(left))
      call('ZREM', K.deadlines, unpack(left_ids))
    end
    for i = 1, #finals, IDS_PER_FINAL do
      call('RPUSH', K.finals, now_text .. '\t' .. concat(finals, '\t', i, min(i + IDS_PER_FINAL - 1, #finals)))
    end
    local lapse = now_ms + WAITS_LAPSE_MS - (now_ms + WAITS_LAPSE_MS) % WAITS_LAPSE_STEP_MS
    for _, w in pairs(waits) do
      if w[LEARNED] then
        call('HSET', K.notes, w[NOTE], format('%d %d %d', w[COUNT], w[MEAN_MS], now_ms + WAITS_LAPSE_MS))
        if lapse ~= w[UNTIL] - w[UNTIL] % WAITS_LAPSE_STEP_MS then call('ZADD', K.note_deadlines, format('%d', lapse), w[NOTE]) end
      end
    end
    for bucket, by in pairs(tally) do
      local field = bucket > 0 and format('%s wait %d', name, bucket) or format('%s spread %d', name, -bucket)
      call('HINCRBY', K.stats, field, by == 1 and '1' or format('%d', by))
    end
    if wait_sum > 0 then call('HINCRBY', K.stats, name .. ' wait sum', format('%d', wait_sum)) end
    if spread_sum > 0 then call('HINCRBY', K.stats, name .. ' spread sum', format('%d', spread_sum)) end
    if matches[1] and not ready then call('HINCRBY', K.stats, name .. ' held', format('%d', #matches)) end
    if first_step_ms ~= '' and waited then
      local token, marked = match(call('HGET', K.passes, name) or '', '^(.*)\t(.*)$')
      local step_ms = now_ms + first_step_ms
      if not token then
        call('ZADD', K.due, 'LT', format('%d', step_ms), name)
      elseif step_ms < (tonumber(marked) or INF) then
        call('HSET', K.passes, name, format('%s\t%d', token, step_ms))
      end
    end
    return {'ok', now_text, concat(answers, '\n')}
  end
end
