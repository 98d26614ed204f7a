using System;

namespace Troupe
{
    // What the library returns is valid until the client's next poll. This turns a later read into an exception.
    readonly struct Lease
    {
        readonly TroupeClient client;
        readonly long polls;

        public Lease(TroupeClient client)
        {
            this.client = client;
            polls = client.Polls;
        }

        public TroupeClient Check()
        {
            if (client == null || client.Polls != polls)
                throw new InvalidOperationException(
                    "An event or a text of Troupe lasts only until the next Poll. Copy what you keep to a string.");
            return client;
        }
    }
}
