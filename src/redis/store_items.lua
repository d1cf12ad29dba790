-- Items. Each is known by its ticket: its id or, if that is long, a digest of it.

local PENDING, RUNNING, SUCCEEDED, FAILED = 0, 1, 2, 3
local NOBODY, LONG_ID, PRIORITY_STEP = '', 40, 2 ^ 40
local totals = {[PENDING] = head[4] + 0, head[5] + 0, head[6] + 0, head[7] + 0}

local function ticket_of(id) return #id < LONG_ID and id or redis.sha1hex(token .. id) end

local function load(ticket)
  local packed = call('HGET', items, ticket)
  if not packed then return nil end
  local position, state, crashes, ended_in, holder, error, priority, ended_at, is_early = cmsgpack.unpack(packed)
  return {ticket = ticket, number = position, state = state, crashes = crashes, ended_in = ended_in,
          holder = holder, error = error, priority = priority or 0, ended_at = ended_at or migrated_at,
          is_early = is_early or false}
end

local function save(item)
  call('HSET', items, item.ticket, cmsgpack.pack(item.number, item.state, item.crashes, item.ended_in,
       item.holder, item.error, item.priority, item.ended_at, item.is_early))
end

-- Most stores have no payloads, options or progress. One look at such a key then saves a command for each item.
local is_in_use = {}
local function may_hold_fields(key)
  if is_in_use[key] == nil then is_in_use[key] = call('EXISTS', key) == 1 end
  return is_in_use[key]
end

local function get_rare(key, field) return may_hold_fields(key) and call('HGET', key, field) end

local function set_rare(key, field, bytes)
  if bytes then
    is_in_use[key] = true
    call('HSET', key, field, bytes)
  elseif may_hold_fields(key) then
    call('HDEL', key, field)
  end
end

local function set_or_erase(key, field, bytes)
  if bytes then call('HSET', key, field, bytes) else call('HDEL', key, field) end
end

local function put_in_backlog(item) call('ZADD', backlog, item.number - item.priority * PRIORITY_STEP, item.ticket) end
local function is_free(item) return item.state == PENDING and item.holder == NOBODY end
local function has_ended(item) return item.state == SUCCEEDED or (item.state == FAILED and item.ended_in == run) end

local function move(item, state, holder, error, time)
  local ticket, was_free = item.ticket, is_free(item)
  if state == FAILED then call('ZADD', failed, item.number, ticket)
  elseif item.state == FAILED then call('ZREM', failed, ticket) end
  if holder ~= item.holder then set_or_erase(claims, ticket, holder ~= NOBODY and holder) end
  if item.state then totals[item.state] = totals[item.state] - 1 end
  totals[state] = totals[state] + 1
  if state == SUCCEEDED then set_rare(progress, ticket, nil) end
  if state >= SUCCEEDED then item.crashes, item.ended_in, item.ended_at = 0, run, time or now end
  if holder == NOBODY then item.is_early = false end
  item.state, item.holder, item.error = state, holder, error or ''
  if is_free(item) and not was_free then put_in_backlog(item) end
  if was_free and not is_free(item) then call('ZREM', backlog, ticket) end
  save(item)
end

-- An item's number is its place in `order`, counting the places that have been dropped from the front.
-- A forgotten item leaves an empty place. The empty id is a ticket too, hence the check of the number.
local function item_in_place(ticket, place)
  local item = load(ticket)
  return item and item.number == place and item or nil
end

local function places_after(place, most)
  place = math.max(place, forgotten)
  return place, call('LRANGE', order, place - forgotten, place - forgotten + most - 1)
end

local function remove(item)
  for _, key in ipairs({items, ids, payloads, results, options, progress}) do call('HDEL', key, item.ticket) end
  call('ZREM', failed, item.ticket)
  call('LSET', order, item.number - forgotten - 1, '')
  totals[item.state] = totals[item.state] - 1
end

local function drop_empty_places()
  for _ = 1, 1000 do
    local ticket = call('LINDEX', order, 0)
    if not ticket or item_in_place(ticket, forgotten + 1) then break end
    call('LPOP', order)
    forgotten = forgotten + 1
  end
  call('HSET', meta, 'forgotten', forgotten)
end

local function describe(item)
  local ticket = item.ticket
  local id = #ticket < LONG_ID and ticket or call('HGET', ids, ticket)
  local payload, result = get_rare(payloads, ticket), call('HGET', results, ticket) or ''
  local saved = item.state ~= SUCCEEDED and get_rare(progress, ticket) or ''
  local is_from_earlier_run = item.state >= SUCCEEDED and item.ended_in < run
  say(id, payload, item.state, result, item.error, item.crashes, is_from_earlier_run and 1 or 0, saved)
  return #id + #(payload or id) + #result + #item.error + #saved
end

-- Workers whose leases have ended

local dead = {}
if mode == 'leave' then call('ZADD', workers, 'XX', 0, me) end
for _, worker in ipairs(call('ZRANGEBYSCORE', workers, '-inf', now)) do dead[worker] = true end

-- An early claim's holder does not wait for the item to be marked as running.
local function may_have_begun(item) return item.state == RUNNING or item.is_early end

local function each_orphan(action)
  if not next(dead) then return end
  local held = call('HGETALL', claims)
  for i = 1, #held, 2 do
    if dead[held[i + 1]] then action(load(held[i])) end
  end
end

local function crashes_of(suspect)
  local packed = call('HGET', meta, 'crashes:' .. suspect)
  return packed and cmsgpack.unpack(packed) or {}
end

-- It notes whose crashes it has counted, since that process may only be frozen.
local function remove_dead_workers()
  local counted = {}
  each_orphan(function(item)
    local suspect = process_of(item.holder)
    if may_have_begun(item) and suspect ~= process then
      item.crashes = item.crashes + 1
      counted[suspect] = counted[suspect] or crashes_of(suspect)
      table.insert(counted[suspect], item.ticket)
    end
    move(item, PENDING, NOBODY)
  end)
  for suspect, tickets in pairs(counted) do
    call('HSET', meta, 'crashes:' .. suspect, cmsgpack.pack(tickets))
    call('HSETNX', meta, 'mark:' .. suspect, now)
  end
  for worker in pairs(dead) do
    call('ZREM', workers, worker)
    call('HDEL', replies, worker)
  end
  dead = {}
end

local function take_back_own_crashes()
  for _, ticket in ipairs(crashes_of(process)) do
    local item = load(ticket)
    if item and item.crashes > 0 then
      item.crashes = item.crashes - 1
      save(item)
    end
  end
  call('HDEL', meta, 'crashes:' .. process)
end

local function forget_process(gone) call('HDEL', meta, 'mark:' .. gone, 'crashes:' .. gone) end

local function forget_old_processes()
  local fields = call('HGETALL', meta)
  for i = 1, #fields, 2 do
    local owner = string.match(fields[i], '^mark:(.*)')
    if owner and tonumber(fields[i + 1]) < now - MARK_LIFE then forget_process(owner) end
  end
end

-- A reader changes nothing, but tells things as they will be once a writer has come by.
local function as_seen(item)
  if dead[item.holder] and may_have_begun(item) then item.state, item.crashes = PENDING, item.crashes + 1 end
  return item
end
