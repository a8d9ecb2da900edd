"""Model-written, model-labelled pairs of statements, written after the sameness rules were."""


def _pairs(block):
    return [tuple(line.split(" | ")) for line in block.replace("\n |", " |").strip().splitlines()]


RESTATEMENTS = _pairs("""
The tile server caches zoom levels 0 to 12. | the tile server caches zoom levels 0 to 12
Rebuild the route graph after each map import. | Rebuild the route  graph after each map import!
Drivers sign in with a one-time code. | DRIVERS SIGN IN WITH A ONE-TIME CODE
Use metres, never feet, in the API. | Use metres (never feet) in the API.
Vehicle types: van, bike, lorry. | Vehicle types — van, bike, lorry
`just fixtures` creates two depots. | just fixtures creates two depots
The fallback locale is “en-GB”. | The fallback locale is 'en-GB'.
Stops are numbered from one; depots are not numbered.
 | Stops are numbered from one. Depots are not numbered.
On Fridays, the planner runs at noon. | On Fridays the planner runs at noon.
**Never** log a driver's position. | Never log a driver’s position.
Tracking links stay valid for 48 hours. | Tracking links stay valid for a total of 48 hours.
The dispatcher assigns every parcel. | Every parcel is assigned by the dispatcher.
Proof photos are saved in the pod-images bucket. | Proof photos are stored in the pod-images bucket.
Warm the cache after a deploy. | After a deploy, warm the cache.
The solver does not handle ferries. | The solver doesn't handle ferries.
The mobile build requires Xcode 16. | The mobile build needs Xcode 16.
Depot codes have to be uppercase. | Depot codes must be uppercase.
Positions are sent every 15 seconds. | Positions get sent every 15 seconds.
The geocoder rejects empty postcodes. | The geocoder will reject empty postcodes.
A route may hold up to 120 stops. | A route may hold at most 120 stops.
A delivered parcel cannot be rerouted.
 | Once a parcel has been delivered, changing its route is impossible.
The user wants short commit messages. | Keep commit messages brief, as the user asked.
Labels are printed at the depot before loading.
 | The depot prints each label ahead of the van being loaded.
Only supervisors can cancel a route. | Cancelling a route is limited to supervisors.
The map was blank because the tile key had expired.
 | An expired key for the tiles is what left the map empty.
Test depots hold no real addresses. | None of the addresses in the test depots are genuine.
Drivers are logged out after a week of inactivity. | Seven idle days end a driver's session.
We rebase branches rather than merging main into them.
 | Branches are kept current by rebasing, not with merges from main.
Traffic data is refreshed every quarter of an hour.
 | We update congestion information each 15 minutes.
Failed deliveries are retried the next working day.
 | If a drop-off fails, we try again on the following business day.
""")

DIFFERENT = _pairs("""
A shift lasts 8 hours. | A shift lasts 10 hours.
The van carries 900 kg. | The van carries 90 kg.
The fuel surcharge is 1.5%. | The fuel surcharge is 15%.
The solver is pinned to 9.8.1. | The solver is pinned to 9.8.11.
The freezer runs at -18 degrees. | The freezer runs at 18 degrees.
The depot opens on 2031-03-04. | The depot opens on 2031-04-03.
Peak season starts in October. | Peak season starts in November.
The tracker listens on port 7001. | The tracker listens on port 7010.
The lock expires after 30 seconds. | The lock expires after 30 minutes.
Redelivery costs $4. | Redelivery costs €4.
Alert when delay > 20. | Alert when delay < 20.
The score is (a + b) * c. | The score is a + (b * c).
The planner is thread-safe. | The planner is not thread-safe.
Couriers can see phone numbers. | Couriers can't see phone numbers.
Retry on 429. | Never retry on 429.
Ship the app with source maps. | Ship the app without source maps.
No, deploy on Fridays. | No deploy on Fridays.
Live tracking is enabled for bikes. | Live tracking is disabled for bikes.
Scan parcels before loading. | Scan parcels after loading.
Drivers must wear a vest. | Drivers may wear a vest.
We use Mapbox. | We used Mapbox.
The queue is on Redis. | The queue was on Redis.
The planner calls the geocoder. | The geocoder calls the planner.
The planner calls the geocoder. | The planner is called by the geocoder.
Carriers are charged a fee. | Carriers charge a fee.
Copy routes from staging to production. | Copy routes to staging from production.
The user prefers tabs over spaces. | The user prefers spaces over tabs.
If the scan fails, the alarm sounds. | If the alarm sounds, the scan fails.
Debug logs are on in staging. | Debug logs are on in production.
Read addresses from the stop table. | Read addresses from the stops table.
The tracker speaks http. | The tracker speaks https.
Settings are read from .env. | Settings are read from env.
Run the importer with --force. | Run the importer with force.
The solver is written in C++. | The solver is written in C.
All depots have a charger. | Some depots have a charger.
Only Mira approves refunds. | Mira approves only refunds.
Routes are locked at six. | Routes are locked at six, except on Sundays.
The importer crashes. | The importer crashes on files with a byte-order mark.
We dropped Leaflet. | We dropped Leaflet because it can't rotate the map.
Late parcels alert the depot. | Late parcels alert the depot and the customer.
""")
