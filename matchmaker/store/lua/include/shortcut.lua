-- join.lua's shortcut for plain duel tickets: solo, with a rating, and choosy about nothing.
--
-- Redis builds a script's functions anew on every call, and for the full join that takes longer than the
-- join itself. So this runs first, as straight-line code. It stops before the first ticket that it cannot
-- settle, and if that is the very first, the full join takes over. It must write exactly what the full join
-- would: tests/store/test_shortcut.py compares the two, byte for byte.
--! include constants

local queues = cjson.decode(ARGV[3])

if ARGV[6] ~= '' then
  -- Arrays are cheaper than tables with names. These index a waiting ticket, and a band's recent waits.
  local ID, PLAYER, RATING, SEAT, FIXED, CREATED, REQUEUES, MEMBER, DEADLINE = 1, 2, 3, 4, 5, 6, 7, 8, 9
  local NOTE, COUNT, MEAN_MS, LEARNED = 1, 2, 3, 4
  local q, pool_key, arrivals_key = queues[ARGV[6]], KEYS[FIXED_KEYS + 1], KEYS[FIXED_KEYS + 2]
  local name, window = q.name, q.window
  local ids, ratings, names, tails, n = {}, {}, {}, {}, 0
  for id, rating, player_id, tail in ARGV[4]:gmatch('([^\t]*)\t\t([^\t]*)\t[^\t]*\t1\t\t\t\t([^\t]*)\t\t([^\n]*)\n') do
    n = n + 1
    ids[n], ratings[n], names[n], tails[n] = id, rating, player_id, tail
  end
  local known, holders = call('HMGET', K.tickets, unpack(ids)), call('HMGET', K.players, unpack(names))

  local at = format('%d.%03d', floor(now_ms / 1000), now_ms % 1000)
  local lifetime_ms = min(tonumber(q.ttl) or INF, tonumber(q.beat) or INF)
  local deadline = lifetime_ms < INF and format('%d', now_ms + lifetime_ms) or ''
  local filing = '\t' .. name .. '\t1\t\t\t' .. q.ttl .. '\t' .. q.beat .. '\t\t\t'
  local widest = window and floor(window[#window]) or -1
  local most_rows = format('%d', WHOLE_WINDOW_ROWS)
  local first_seq, due, revision, waited
  -- This batch's tickets that wait, by member; who has come in it; recent waits by band; statistics, where
  -- a wait's bucket is positive and a spread's negative.
  local fresh, seen, waits, tally = {}, {}, {}, {}
  local answers, records, holds, finals, matches, timers, left, left_ids = {}, {}, {}, {}, {}, {}, {}, {}

  for i = 1, n do
    local id, player_id, hold = ids[i], names[i], ids[i]
    if known[i] or seen[id] or seen[player_id] then break end
    if holders[i] then
      local latest, match_id, ladder, earlier = match(holders[i], '^([^\t]*)\t?([^\t]*)\t?([^\t]*)\t?(.*)$')
      if ladder ~= '' then break end
      if latest ~= '' then
        local status, its_match = match(call('HGET', K.tickets, latest) or '', '^(%a+)\t%d*\t%d*\t([^\t]*)')
        if status ~= 'matched' and status ~= 'cancelled' and status ~= 'expired' then break end
        if status == 'matched' then match_id = its_match end
        earlier = earlier == '' and latest
          or latest .. '\31' .. (match(earlier, '^(' .. ('[^\31]+\31'):rep(EARLIER_TICKETS - 2) .. '[^\31]+)') or earlier)
      end
      hold = id .. '\t' .. match_id .. '\t\t' .. earlier
    end

    -- The closest partner whose window holds the newcomer.
    local rating, partner, partner_gap, pace_ms = tonumber(ratings[i]), nil, nil, 0
    local near = call('ZRANGEBYSCORE', pool_key, widest < 0 and '-inf' or format('%d', rating - widest),
      widest < 0 and '+inf' or format('%d', rating + widest), 'LIMIT', '0', most_rows)
    local unsure = #near == WHOLE_WINDOW_ROWS
    while near[1] and not (partner or unsure) do
      local best, best_gap = 1, INF
      for j = 1, #near do
        local gap = math.abs(match(near[j], ' 1 (%S+)') - rating)
        if gap < best_gap or gap == best_gap and q.tie_break == 'earliest' and near[j] < near[best] then
          best, best_gap = j, gap
        end
      end
      local member = table.remove(near, best)
      local other = fresh[member]
      if not other then
        local other_id = match(member, '^%S+ %S+ %S+ (.*)$')
        local until_text, requeues, fixed, created, its_rating, its_player, seat = match(
          call('HGET', K.tickets, other_id) or '',
          '^waiting\t(%d*)\t\t\t\t\t(%d*)\t\t\t(%x+\t(%d+)\t([^\t]*)\t[^\t]*\t1\t\t\t%d*\t%d*\t\t\t([^\t]*)\t\t([^\t]*).*)')
        unsure = not fixed or until_text ~= '' and tonumber(until_text) <= now_ms
        other = not unsure and {other_id, its_player, its_rating, seat, fixed, tonumber(created), requeues, member, until_text}
      end
      if other then
        pace_ms = q.widen_by_oldest and max(0, now_ms - other[CREATED]) or 0
        local step = window and #window - 1
        while step and step > 1 and window[step] > pace_ms do step = step - 2 end
        if not step or window[step + 1] < 0 or best_gap <= window[step + 1] then partner, partner_gap = other, best_gap end
      end
    end
    if unsure then break end

    -- The script's first write, which Redis refuses at maxmemory.
    first_seq = first_seq or call('HINCRBY', K.meta, 'seq', format('%d', n)) - n
    local seq, seat = format('%010x', first_seq + i), match(tails[i], '^[^\t]*')
    local fixed = seq .. '\t' .. now_text .. '\t' .. ratings[i] .. filing .. player_id .. '\t\t' .. tails[i]
    seen[id], seen[player_id] = true, true
    holds[2 * i - 1], holds[2 * i] = player_id, hold

    local band = max(LOWEST_BAND, min(HIGHEST_BAND, floor((partner and partner[RATING] or rating) / BAND_POINTS)))
    local w = waits[band]
    if not w then
      local note = format('wait\t%s\t1\t\t%d', name, band)
      local count, mean_ms, until_ms = match(call('HGET', K.notes, note) or '0 0 0', '^(%d+) (%d+) (%d+)$')
      w = {note, tonumber(until_ms) > now_ms and tonumber(count) or 0, tonumber(mean_ms), false}
      waits[band] = w
    end

    if not partner then
      local member = seq .. ' 1 ' .. ratings[i] .. ' ' .. id
      call('XADD', K.events, '*', 'v', '1', 'type', 'ticket.waiting', 'at', at, 'data',
        '{"id":' .. quote(id) .. ',"queue":"' .. name .. '","player_ids":[' .. quote(player_id) .. ']}')
      call('ZADD', pool_key, ratings[i], member)
      fresh[member], waited = {id, player_id, ratings[i], seat, fixed, now_ms, '', member, deadline}, true
      answers[i] = w[COUNT] < WAITS_NEEDED and 'joined\twaiting\t\t' or format('joined\twaiting\t\t%d', w[MEAN_MS])
    else
      local match_id, waited_ms = ARGV[5]:sub(16 * i - 15, 16 * i), max(0, now_ms - partner[CREATED])
      local first_player, first_id, second_player, second_id = quote(partner[PLAYER]), quote(partner[ID]), quote(player_id), quote(id)
      local blue = '{"id":' .. first_player .. ',"ticket_id":' .. first_id .. ',"rating":' .. partner[RATING] .. partner[SEAT]
      local orange = '{"id":' .. second_player .. ',"ticket_id":' .. second_id .. ',"rating":' .. ratings[i] .. seat
      local blue_rating, orange_rating = partner[RATING], ratings[i]
      if rating > tonumber(blue_rating) then blue, orange, blue_rating, orange_rating = orange, blue, orange_rating, blue_rating end
      local chance = floor(10000 / (1 + 10 ^ (-partner_gap / 400)) + 0.5)
      local document = '{"id":"' .. match_id .. '","queue":"' .. name .. '","status":"' .. q.status .. '","player_ids":['
        .. first_player .. ',' .. second_player .. '],"ticket_ids":[' .. first_id .. ',' .. second_id .. '],"created_at":' .. at
        .. ',"teams":[{"name":"blue","players":[' .. blue .. '}],"win_probability":'
        .. (chance == 10000 and '1.0000' or format('0.%04d', chance)) .. ',"ordinal":' .. blue_rating
        .. '},{"name":"orange","players":[' .. orange .. '}],"win_probability":' .. format('0.%04d', 10000 - chance)
        .. ',"ordinal":' .. orange_rating .. (q.board and '}],"rated":true,"board":"' .. q.board .. '"}' or '}],"rated":false}')
      call('XADD', K.events, '*', 'v', '1', 'type', 'match.' .. q.status, 'at', at, 'data', document)
      call('ZREM', pool_key, partner[MEMBER])
      if fresh[partner[MEMBER]] then
        fresh[partner[MEMBER]] = nil
      else
        left[#left + 1], left_ids[#left_ids + 1] = partner[MEMBER], partner[ID]
      end

      due, revision = due or format('%d', now_ms + q.status_ms), revision or match(version, '^%d*')
      local ready, r, m = q.status == 'ready', #records, #matches
      local held = format('\t%s\t%s\t\t%s:%d\t', now_text, match_id, revision, pace_ms)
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
        tally[wait] = (tally[wait] or 0) + 1
        tally[-spread] = (tally[-spread] or 0) + 1
        tally['wait sum'], tally['spread sum'] = (tally['wait sum'] or 0) + waited_ms, (tally['spread sum'] or 0) + partner_gap
      else
        call('ZADD', K.placements, now_text, match_id)
        tally.held = (tally.held or 0) + 2
      end
      answers[i] = (ready and 'joined\tmatched\t' or 'joined\tplacing\t') .. match_id .. '\t'
    end
  end

  if answers[1] then
    if next(fresh) then
      local arrived, deadlines, a = {}, {}, 0
      for member, t in pairs(fresh) do
        records[#records + 1], records[#records + 2] = t[ID], 'waiting\t' .. deadline .. '\t\t\t\t\t\t\t\t' .. t[FIXED]
        arrived[a + 1], arrived[a + 2], deadlines[a + 1], deadlines[a + 2] = now_text, member, deadline, t[ID]
        a = a + 2
      end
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
      call('ZREM', arrivals_key, unpack(left))
      call('ZREM', K.deadlines, unpack(left_ids))
    end
    for i = 1, #finals, IDS_PER_FINAL do
      call('ZADD', K.finals, now_text, concat(finals, '\t', i, min(i + IDS_PER_FINAL - 1, #finals)))
    end
    local lapse = finals[1] and format('%d', now_ms + WAITS_LAPSE_MS)
    for _, w in pairs(waits) do
      if w[LEARNED] then
        call('HSET', K.notes, w[NOTE], format('%d %d %s', w[COUNT], w[MEAN_MS], lapse))
        call('ZADD', K.note_deadlines, lapse, w[NOTE])
      end
    end
    for what, by in pairs(tally) do
      local field = type(what) == 'string' and name .. ' ' .. what or format(what > 0 and '%s wait %d' or '%s spread %d', name, math.abs(what))
      if by > 0 then call('HINCRBY', K.stats, field, format('%d', by)) end
    end
    if q.first_step_ms and waited then
      local token, marked = match(call('HGET', K.passes, name) or '', '^(.*)\t(.*)$')
      local step_ms = now_ms + q.first_step_ms
      if not token then
        call('ZADD', K.due, 'LT', format('%d', step_ms), name)
      elseif step_ms < (tonumber(marked) or INF) then
        call('HSET', K.passes, name, format('%s\t%d', token, step_ms))
      end
    end
    return {'ok', now_text, concat(answers, '\n')}
  end
end
