-- How far the history has the ended tickets of `finals`. Both counts in `meta` run from when it was attached,
-- so the list can lose its head while a worker has a batch.
--! keys finals

-- Its index, and how many entries have left the list.
local function first_unarchived_final()
  local archived, removed = unpack(call('HMGET', K.meta, 'finals_archived', 'finals_removed'))
  removed = tonumber(removed) or 0
  return max((tonumber(archived) or 0) - removed, 0), removed
end

-- Call once entries have left the list's head.
local function count_removed_finals(entries)
  if call('HEXISTS', K.meta, 'history') == 1 then call('HINCRBY', K.meta, 'finals_removed', int(entries)) end
end

-- How many entries retention may take. Tickets wait for the history, as matches do, up to the same cap.
local function removable_finals(most_waiting)
  if call('HEXISTS', K.meta, 'history') == 0 then return INF end
  return max(first_unarchived_final(), call('LLEN', K.finals) - most_waiting)
end
